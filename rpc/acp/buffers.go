package acp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"aiserve/assistant/workspace"
)

// How long a client gets for one file. A write may run the editor's formatter.
const (
	readLimit  = 5 * time.Second
	writeLimit = 30 * time.Second
)

// started is when the editor started this process. The journal is searched no further back for the version that a buffer shows.
var started = time.Now()

// buffers reads and writes a session's files through the client. The protocol neither lists the
// open files nor says which are unsaved, so a file counts as unsaved if its text is not the disk's.
type buffers struct {
	session *session
	offered sdk.FileSystemCapabilities

	mu    sync.Mutex
	known map[string]*buffer // by key, each file that the client has given
}

func newBuffers(s *session, offered sdk.FileSystemCapabilities) *buffers {
	return &buffers{session: s, offered: offered, known: map[string]*buffer{}}
}

// keys lists the known files that pass a test, which may also change them.
func (b *buffers) keys(passes func(*buffer) bool) (keys []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for key, known := range b.known {
		if passes(known) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// beginTurn takes what has happened on disk since the last turn for the user's own doing, unless the journal knows better.
func (b *buffers) beginTurn() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, known := range b.known {
		if known.restat() {
			known.behind, known.untraced = false, true
		}
		known.asked = false
	}
}

// endTurn notes the files that the turn has changed on disk. It returns those that the client could not be trusted to write.
func (b *buffers) endTurn() (bypassed []string) {
	return b.keys(func(known *buffer) bool {
		known.noticeDiskChange()
		found := known.bypassed && known.info != nil
		known.bypassed = false
		return found
	})
}

// askAgain has every buffer read anew, even one whose editor will ask the user to reload it.
func (b *buffers) askAgain() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, known := range b.known {
		known.asked = false
	}
}

// editor is the workspace at this moment. It holds the files that are known to be unsaved, and fetches any other on demand.
func (b *buffers) editor(ctx context.Context) workspace.Editor {
	editor := b.session.editor()
	if !b.offered.ReadTextFile {
		return editor
	}
	editor.Fetch = func(key string) *workspace.Document { return b.fetch(ctx, key) }
	for _, key := range b.keys(func(known *buffer) bool { return known.unsaved }) {
		if document := b.fetch(ctx, key); document != nil {
			editor = editor.Open(*document)
		}
	}
	return editor
}

// fetch returns a file's buffer, or nil if the file is to be read and written on disk.
func (b *buffers) fetch(ctx context.Context, key string) *workspace.Document {
	if document, ok := b.recall(key); ok {
		return document
	}
	document, _ := b.refresh(ctx, key) // A file that the client does not give is read from disk.
	return document
}

// recall answers for a file that has changed beneath its buffer. Emacs asks the user to reload such a file
// at every read, so the client is asked about it once in a turn, and not at all while the file is gone.
func (b *buffers) recall(key string) (document *workspace.Document, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	known := b.known[key]
	if known == nil {
		return nil, false
	}
	known.noticeDiskChange()
	switch {
	case known.behind && known.info == nil:
		known.unsaved = false
		return nil, true
	case known.behind && known.asked:
		return known.document(b.offered.WriteTextFile), true
	}
	return nil, false
}

// refresh asks the client for a file.
func (b *buffers) refresh(ctx context.Context, key string) (*workspace.Document, error) {
	if _, err := workspace.ReadText(key); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err // It is binary or too large, and no buffer would change that.
	}
	text, err := b.read(ctx, key)
	b.mu.Lock()
	defer b.mu.Unlock()
	known := b.known[key]
	silent := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
	switch {
	case silent && known != nil && known.unsaved: // Silence does not mean that it has been saved.
		known.asked = true
		return known.document(b.offered.WriteTextFile), err
	case err != nil && known != nil:
		known.unsaved = false
		return nil, err
	case err != nil:
		return nil, err
	case known == nil:
		known = newBuffer(key)
		known.untraced = true
		b.known[key] = known
	}
	known.text, known.asked = text, true
	if known.untraced {
		known.traceBase(func() []string { return b.session.assistant.Overwritten(b.session.root, key, started) })
	}
	return known.document(b.offered.WriteTextFile), nil
}

func (b *buffers) read(ctx context.Context, key string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	path, _ := b.session.clientPath(key) // A view fetches only what is inside its root.
	var response struct {
		Content *string `json:"content"`
	}
	if err := b.session.peer.Ask(ctx, "fs/read_text_file", sdk.ReadTextFileRequest{SessionId: b.session.id, Path: path}, &response); err != nil {
		return "", err
	} else if response.Content == nil { // It must not pass for an empty buffer.
		return "", errors.New("its answer has no content")
	}
	return *response.Content, nil
}

// write makes a buffer hold text, unless the user has typed in it since it was read.
func (b *buffers) write(ctx context.Context, document *workspace.Document, text string) error {
	if !b.offered.WriteTextFile {
		return errors.New("it has unsaved text, and this editor does not let aiserve change that: save it first")
	}
	key := document.Key
	current, err := b.refresh(ctx, key)
	switch {
	case err != nil:
		return fmt.Errorf("the editor did not give its text: %w", err)
	case current == nil || current.Text != document.Text:
		return workspace.ErrMoved
	}
	stored := styleOf(rawText(key))
	if err := b.send(ctx, key, text); err != nil {
		return err
	}
	// An editor puts back the line ends and the byte-order mark that it hides. A client that has not must be given them.
	if styled := stored.apply(text); styled != text && styleOf(current.Text) != stored && rawText(key) == text {
		if err := b.send(ctx, key, styled); err != nil {
			return err
		}
	}
	b.mu.Lock()
	b.known[key] = newBuffer(key)
	b.mu.Unlock()
	b.fetch(ctx, key) // Some clients save the buffer, and others leave it unsaved.
	return nil
}

func (b *buffers) send(ctx context.Context, key, text string) error {
	ctx, cancel := context.WithTimeout(ctx, writeLimit)
	defer cancel()
	path, _ := b.session.clientPath(key)
	if err := b.session.peer.Ask(ctx, "fs/write_text_file", sdk.WriteTextFileRequest{SessionId: b.session.id, Path: path, Content: text}, nil); err != nil {
		return fmt.Errorf("the editor did not write it: %w", err)
	}
	return nil
}
