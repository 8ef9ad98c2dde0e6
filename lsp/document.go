package lsp

import (
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session"
	"aiserve/assistant/session/answerdoc"
	"aiserve/assistant/workspace"
)

// answerDocument is a conversation's Markdown file, written through the editor's buffer.
// While it is open, only a deletion changes the file, so the editor seldom finds it changed.
type answerDocument struct {
	server   *server
	place    atomic.Pointer[string]
	buffered atomic.Bool // edits go to the editor; else to the file
	claim    claim

	mu     sync.Mutex
	text   string   // what the buffer holds, as far as is known
	unseen []string // the last insertions, which the editor may not have reported yet
	onDisk string
	create bool // the next edit must open the document

	turns     []writtenTurn // what aiserve has written, which it takes out again if the turn is deleted
	deletions int           // how many of the folder's deletions have been dealt with
	removed   string        // a line that was taken out, which the editor's report may still hold
	deleted   bool          // the conversation is, so the file must not be written again
}

func (d *answerDocument) path() string {
	if path := d.place.Load(); path != nil {
		return *path
	}
	return ""
}

// buffer returns the editor's spelling of the document and, if it reports it, its text.
func (d *answerDocument) buffer() (uri, text string, reported bool) {
	uri = workspace.URIOf(d.path())
	if open := d.server.editor().Document(uri); open != nil {
		return open.URI, workspace.Decode(open.Text), true
	}
	return uri, "", false
}

// reopen shows the document with all these turns. Whatever the user has added to it stays.
func (d *answerDocument) reopen(turns []session.StoredTurn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	uri, _, reported := d.buffer()
	d.rememberLocked(turns)
	switch {
	case d.claim.busy():
	case reported:
		d.adoptBuffer()
		d.insertLocked(missingTurns(d.text, turns))
	default:
		d.onDisk, _ = workspace.ReadText(d.path()) // there may be no file yet
		d.text = answerdoc.WithFooter(d.onDisk)
		d.buffered.Store(false)
		d.insertLocked(missingTurns(d.text, turns))
	}
	d.show(uri)
}

// start shows a new, empty document.
func (d *answerDocument) start(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.place.Store(&path)
	d.text = answerdoc.Footer
	d.save()
	d.show(workspace.URIOf(path))
}

func (d *answerDocument) show(uri string) {
	client := d.server.client
	shown := client.show(uri, d.server.editor().Encoding.Position(d.text, len(strings.TrimSuffix(d.text, "\n"))))
	d.create = !shown && client.createsFiles
	if d.buffered.Store(client.appliesEdits); !shown && (!d.create || d.text != answerdoc.Footer) {
		client.say(protocol.MessageTypeInfo, "The answer is in "+d.path())
	}
}

// takeDraft removes the question that the user has sent from below the footer.
func (d *answerDocument) takeDraft(draft string, waited bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if waited {
		d.follow() // the editor may not have reported the end of the last answer
	} else {
		d.adoptBuffer()
	}
	if start := answerdoc.DraftStart(d.text); answerdoc.DraftIn(d.text) == draft {
		d.edit(start, len(d.text), "\n")
	}
}

// adoptBuffer goes on from what the editor reports, between turns.
func (d *answerDocument) adoptBuffer() {
	if _, text, reported := d.buffer(); reported {
		d.text, d.unseen, d.removed = text, nil, ""
		d.buffered.Store(d.server.client.appliesEdits)
	}
}

// insert adds text above the footer. turn is the ID of the stored question that the text belongs to, or "".
func (d *answerDocument) insert(turn, text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if turn != "" {
		d.written(turn).WriteString(text)
	}
	d.follow()
	d.insertLocked(text)
}

func (d *answerDocument) insertLocked(text string) {
	at := answerdoc.Anchor(d.text)
	if at == 0 {
		text = strings.TrimLeft(text, "\n")
	}
	if text == "" {
		return
	}
	const remembered = 200
	d.unseen = append(d.unseen[max(0, len(d.unseen)-remembered):], text)
	if at == len(d.text) {
		text += answerdoc.Footer // the user has deleted it
	}
	d.edit(at, at, text)
}

// follow takes in what the user has typed. The editor's report may lag behind the insertions,
// so it is matched to the earlier state whose end it is most like, and given the rest.
func (d *answerDocument) follow() {
	_, text, reported := d.buffer()
	if !reported || !d.buffered.Load() {
		return
	}
	if d.removed != "" && strings.Count(text, d.removed) > strings.Count(d.text, d.removed) {
		return // The report is older than the removal.
	}
	at, ours := answerdoc.Anchor(text), d.text[:answerdoc.Anchor(d.text)]
	state, seen, likeness := ours, len(ours), 0
	for _, last := range slices.Backward(slices.Concat([]string{""}, d.unseen)) {
		shared := edit.SharedEnd(text[:at], state)
		if text[:at] == state {
			seen = len(state)
			break
		} else if shared > likeness {
			seen, likeness = len(state), shared
		}
		state = strings.TrimSuffix(state, last)
	}
	d.text = text[:at] + ours[seen:] + text[at:]
}

func (d *answerDocument) edit(start, end int, text string) {
	uri, _, _ := d.buffer()
	where := d.server.editor().Encoding.Range(d.text, start, end)
	d.text = d.text[:start] + text + d.text[end:]
	if d.buffered.Load() && !d.server.client.replace(uri, where, text, d.create) {
		d.buffered.Store(false)
		d.server.client.say(protocol.MessageTypeWarning, "The editor refused an edit, so the answer goes to the file "+d.path())
	}
	if d.create = false; !d.buffered.Load() {
		d.save()
	}
}

// closed brings the file up to date once no buffer holds it, unless the user has saved it.
func (d *answerDocument) closed() {
	d.buffered.Store(false)
	d.applyDeletions()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.deleted {
		_ = answerdoc.RemoveIfEmpty(d.path()) // It holds nothing of the conversation.
	}
	if now, err := workspace.ReadText(d.path()); err == nil && now == d.onDisk && d.text != "" {
		d.save()
	}
}

func (d *answerDocument) save() {
	if d.deleted {
		return
	}
	d.onDisk = d.server.assistant.Mask(d.text)
	_ = os.WriteFile(d.path(), []byte(d.onDisk), 0o600) // the history holds the answer in any case
}
