package lsp

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session"
	"aiserve/assistant/session/answerdoc"
	"aiserve/assistant/workspace"
)

// deletionsInterval is how often the documents are checked for what other front ends have deleted.
const deletionsInterval = 250 * time.Millisecond

// writtenTurn is the Markdown of a stored turn. The history no longer has it once it must be removed.
type writtenTurn struct {
	id       string
	markdown *strings.Builder
}

// watchDeletions starts the checks, once the server has a document.
func (s *server) watchDeletions() {
	s.answers.watching.Do(func() {
		s.conn.Go(func(ctx context.Context) {
			for ticks := time.Tick(deletionsInterval); ; {
				select {
				case <-ctx.Done():
					return
				case <-ticks:
				}
				for _, document := range s.answers.all() {
					if !document.claim.busy() { // A turn does it when it ends.
						document.applyDeletions()
					}
				}
			}
		})
	})
}

// opened takes over a document that the user may have opened by hand.
func (d *answerDocument) opened() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.claim.busy() {
		d.loadTurnsLocked()
		d.adoptBuffer()
	}
}

// ensureTurns loads the turns if opened has not, because the turn that is about to run may delete one.
func (d *answerDocument) ensureTurns() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.turns) == 0 && d.path() != "" {
		d.loadTurnsLocked()
	}
}

func (d *answerDocument) loadTurnsLocked() {
	root, conversation := d.server.conversationAt(d.path())
	transcript, _ := d.server.assistant.Transcript(workspace.Editor{Roots: []string{root}}, nil, conversation) // The next turn reports a failure.
	d.rememberLocked(transcript.Questions())
}

func (d *answerDocument) rememberLocked(turns []session.StoredTurn) {
	for _, turn := range turns {
		if markdown := d.written(turn.ID); markdown.Len() == 0 {
			markdown.WriteString(turn.Markdown())
		}
	}
}

// written returns the Markdown of a turn, for the caller to add to.
func (d *answerDocument) written(id string) *strings.Builder {
	for _, turn := range slices.Backward(d.turns) {
		if turn.id == id {
			return turn.markdown
		}
	}
	d.turns = append(d.turns, writtenTurn{id, new(strings.Builder)})
	return d.turns[len(d.turns)-1].markdown
}

// applyDeletions takes what has been deleted from the history out of the buffer. It then takes it
// out of the file again, because the user may have saved the buffer since the deletion.
func (d *answerDocument) applyDeletions() {
	d.mu.Lock()
	defer d.mu.Unlock()
	path := d.path()
	if path == "" {
		return
	}
	deleted := answerdoc.Deletions(path)
	unseen := deleted[min(d.deletions, len(deleted)):]
	d.deletions = len(deleted)
	for _, id := range unseen {
		if id == conversationOf(path) {
			d.removeConversation()
		} else if at := slices.IndexFunc(d.turns, func(turn writtenTurn) bool { return turn.id == id }); at >= 0 {
			d.removeTurn(at)
		}
	}
}

func (d *answerDocument) removeConversation() {
	d.deleted, d.turns = true, nil
	d.remove(answerdoc.Emptied)
	if text, _ := workspace.ReadText(d.path()); answerdoc.Emptied(text) != text {
		d.warnIfKept(os.Remove(d.path()))
	}
}

func (d *answerDocument) removeTurn(at int) {
	removal := answerdoc.Removal{Turn: d.turns[at].markdown.String(), Mask: d.server.assistant.Mask}
	d.turns = slices.Delete(d.turns, at, at+1)
	for _, turn := range d.turns {
		removal.Kept = append(removal.Kept, turn.markdown.String())
	}
	if _, _, reported := d.buffer(); !reported && d.buffered.Load() && d.hasUnknownText() {
		// An edit would go to the wrong place, and could remove the user's notes.
		d.server.client.say(protocol.MessageTypeWarning, "A turn was deleted. Reload "+d.path()+" to remove it from the editor too.")
	} else {
		d.remove(removal.Apply)
	}
	d.warnIfKept(removal.ApplyToFile(d.path()))
}

// hasUnknownText reports whether the user has saved lines above the footer that the editor never reported.
func (d *answerDocument) hasUnknownText() bool {
	saved, _ := workspace.ReadText(d.path())
	known := d.text + d.server.assistant.Mask(d.text)
	return slices.ContainsFunc(strings.Split(saved[:answerdoc.Anchor(saved)], "\n"), func(line string) bool { return !strings.Contains(known, line) })
}

// remove changes the buffer in one edit, so that the editor reports no state in between.
func (d *answerDocument) remove(without func(string) string) {
	if d.text == "" {
		d.adoptBuffer()
	}
	d.follow()
	after := without(d.text)
	splices := edit.Splices(d.text, after)
	if len(splices) == 0 {
		return
	}
	start, end := splices[0].Start, splices[len(splices)-1].End
	replacement := after[start : len(after)-(len(d.text)-end)]
	d.removed = ""
	for line := range strings.SplitSeq(d.text[start:end], "\n") {
		if len(line) > len(d.removed) && !strings.Contains(replacement, line) {
			d.removed = line
		}
	}
	d.unseen = nil
	if d.buffered.Load() {
		d.edit(start, end, replacement)
	} else {
		d.text = after // The file may hold notes that this text lacks, so it is not written.
	}
}

func (d *answerDocument) warnIfKept(err error) {
	if err != nil {
		d.server.client.say(protocol.MessageTypeWarning, "Deleted text could not be removed from the answer document: "+err.Error())
	}
}
