package acp

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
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

// buffers reads and writes a session's files through the client. The protocol neither lists the
// open files nor says which are unsaved, so a file counts as unsaved if its text is not the disk's.
type buffers struct {
	session *session
	offered sdk.FileSystemCapabilities
	seed    maphash.Seed

	mu      sync.Mutex
	unsaved map[string]*workspace.Document // by key
	saved   map[string]uint64              // by key, a hash of the client's text when it last matched the disk
}

func newBuffers(s *session, offered sdk.FileSystemCapabilities) *buffers {
	return &buffers{session: s, offered: offered, seed: maphash.MakeSeed(), unsaved: map[string]*workspace.Document{}, saved: map[string]uint64{}}
}

// editor is the workspace at this moment. It holds the files that are known to be unsaved, and fetches any other on demand.
func (b *buffers) editor(ctx context.Context) workspace.Editor {
	editor := b.session.editor()
	if !b.offered.ReadTextFile {
		return editor
	}
	editor.Fetch = func(key string) *workspace.Document { return b.fetch(ctx, key) }
	b.mu.Lock()
	keys := slices.Collect(maps.Keys(b.unsaved))
	b.mu.Unlock()
	for _, key := range keys {
		if document := b.fetch(ctx, key); document != nil {
			editor = editor.Open(*document)
		}
	}
	return editor
}

// fetch returns a file's buffer, or nil if the file is to be read and written on disk.
func (b *buffers) fetch(ctx context.Context, key string) *workspace.Document {
	onDisk, diskErr := workspace.ReadText(key)
	if diskErr != nil && !errors.Is(diskErr, os.ErrNotExist) {
		return nil // It is binary or too large, and no buffer would change that.
	}
	text, err := b.read(ctx, key)
	b.mu.Lock()
	defer b.mu.Unlock()
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return b.unsaved[key] // Silence does not mean that it has been saved.
	}
	delete(b.unsaved, key)
	hash := maphash.String(b.seed, text)
	switch {
	case err != nil:
		return nil
	case workspace.Decode(text) == onDisk:
		b.saved[key] = hash
		if !b.offered.WriteTextFile || !survivesWriting(key, text) {
			return nil
		}
		return documentOf(key, text)
	case b.saved[key] == hash:
		return nil // The file has changed on disk, and the editor has not reloaded it.
	}
	b.unsaved[key] = documentOf(key, text)
	return b.unsaved[key]
}

// survivesWriting reports whether a saved file can be written through the client. If the client's text is not the
// file's very bytes, as with mixed line ends or another encoding, lines that an edit does not touch could change.
func survivesWriting(key, text string) bool {
	info, err := os.Stat(key)
	if err != nil || info.Mode().Perm()&0o200 == 0 {
		return false
	}
	raw, err := workspace.ReadStart(key, workspace.MaxFileBytes)
	return err == nil && string(raw) == text
}

func documentOf(key, text string) *workspace.Document {
	return workspace.Editor{}.Open(workspace.Document{URI: workspace.URIOf(key), Key: key, Text: text}).Documents()[0]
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
	current, err := b.read(ctx, document.Key)
	if err != nil {
		return fmt.Errorf("the editor did not give its text: %w", err)
	} else if current != document.Text {
		return workspace.ErrMoved
	}
	writeCtx, cancel := context.WithTimeout(ctx, writeLimit)
	defer cancel()
	path, _ := b.session.clientPath(document.Key)
	if err := b.session.peer.Ask(writeCtx, "fs/write_text_file", sdk.WriteTextFileRequest{SessionId: b.session.id, Path: path, Content: text}, nil); err != nil {
		return fmt.Errorf("the editor did not write it: %w", err)
	}
	b.fetch(ctx, document.Key) // Some clients save the buffer, and others leave it unsaved.
	return nil
}
