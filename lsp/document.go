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
	"aiserve/assistant/workspace"
)

// Answers are inserted above the footer. The cursor is left below it, so the view follows
// them, and the user can type the next question while one is being written.
const (
	footerStart = "<!-- Type below"
	footer      = "\n\n" + footerStart + `, then run the code action "Ask AI: Send". /help lists the commands. -->` + "\n\n"
)

// answerDocument is a conversation's Markdown file, written through the editor's buffer.
// The file itself is left alone while it is open, so the editor never finds it changed.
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
	switch {
	case d.claim.busy():
	case reported:
		d.adoptBuffer()
		d.insertLocked(missingTurns(d.text, turns, d.server))
	default:
		d.onDisk, _ = workspace.ReadText(d.path()) // there may be no file yet
		d.text = withFooter(d.onDisk)
		d.buffered.Store(false)
		d.insertLocked(missingTurns(d.text, turns, d.server))
	}
	d.show(uri)
}

// start shows a new, empty document.
func (d *answerDocument) start(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.place.Store(&path)
	d.text = footer
	d.save()
	d.show(workspace.URIOf(path))
}

func (d *answerDocument) show(uri string) {
	client := d.server.client
	shown := client.show(uri, d.server.editor().Encoding.Position(d.text, len(strings.TrimSuffix(d.text, "\n"))))
	d.create = !shown && client.createsFiles
	if d.buffered.Store(client.appliesEdits); !shown && (!d.create || d.text != footer) {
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
	if start := draftStart(d.text); draftIn(d.text) == draft {
		d.edit(start, len(d.text), "\n")
	}
}

// adoptBuffer goes on from what the editor reports, between turns.
func (d *answerDocument) adoptBuffer() {
	if _, text, reported := d.buffer(); reported {
		d.text, d.unseen = text, nil
		d.buffered.Store(d.server.client.appliesEdits)
	}
}

// insert adds text above the footer.
func (d *answerDocument) insert(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.follow()
	d.insertLocked(text)
}

func (d *answerDocument) insertLocked(text string) {
	at := anchor(d.text)
	if at == 0 {
		text = strings.TrimLeft(text, "\n")
	}
	if text == "" {
		return
	}
	const remembered = 200
	d.unseen = append(d.unseen[max(0, len(d.unseen)-remembered):], text)
	if at == len(d.text) {
		text += footer // the user has deleted it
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
	at, ours := anchor(text), d.text[:anchor(d.text)]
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
	d.mu.Lock()
	defer d.mu.Unlock()
	if now, err := workspace.ReadText(d.path()); err == nil && now == d.onDisk && d.text != "" {
		d.save()
	}
}

func (d *answerDocument) save() {
	d.onDisk = d.server.assistant.Mask(d.text)
	_ = os.WriteFile(d.path(), []byte(d.onDisk), 0o600) // the history holds the answer in any case
}

// anchor is where the footer begins, or the end if there is none.
func anchor(text string) int {
	at := strings.LastIndex(text, "\n"+footerStart)
	if at < 0 {
		return len(text)
	}
	return len(strings.TrimSuffix(text[:at], "\n"))
}

func withFooter(text string) string {
	if anchor(text) == len(text) {
		return text + footer
	}
	return text
}

func draftStart(text string) int {
	at := anchor(text)
	if _, draft, ok := strings.Cut(text[at:], "-->"); ok {
		return len(text) - len(strings.TrimPrefix(draft, "\n"))
	}
	return len(text)
}

// draftIn returns what the user has typed below the footer.
func draftIn(text string) string {
	text = workspace.Decode(text)
	return strings.TrimSpace(text[draftStart(text):])
}
