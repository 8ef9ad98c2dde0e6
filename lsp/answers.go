package lsp

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/session"
	"aiserve/assistant/session/statedir"
	"aiserve/assistant/workspace"
)

// An answer document is STATE/WORKSPACE/answers/CONVERSATION.md. The file named rootNote beside
// it says whose it is, since an editor may hand it to a server that has another root, or none.
const rootNote = "root"

// answers is the documents that this server has written to, oldest first.
type answers struct {
	mu        sync.Mutex
	documents []*answerDocument
	watching  sync.Once // starts watchDeletions
}

// keptAnswers is how many of the newest documents are remembered in any case, since some editors
// hold them without saying so. What the file of an older one lacks, the history has.
const keptAnswers = 20

// at returns the document at path, which need not exist yet. With "" it is a new one.
func (a *answers) at(s *server, path string) *answerDocument {
	a.mu.Lock()
	defer a.mu.Unlock()
	document := documentAt(a.documents, path)
	if document == nil {
		document = &answerDocument{server: s}
		document.place.Store(&path)
	}
	newest, editor := slices.Clone(a.documents[max(0, len(a.documents)-keptAnswers):]), s.editor()
	a.documents = append(slices.DeleteFunc(a.documents, func(old *answerDocument) bool {
		return old == document || !slices.Contains(newest, old) && !old.claim.busy() && editor.Document(workspace.URIOf(old.path())) == nil
	}), document)
	return document
}

func (a *answers) all() []*answerDocument {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.documents)
}

func (a *answers) known(path string) *answerDocument { return documentAt(a.all(), path) }

func documentAt(documents []*answerDocument, path string) *answerDocument {
	for _, document := range documents {
		if document.path() == path && path != "" {
			return document
		}
	}
	return nil
}

func (a *answers) running() bool {
	return slices.ContainsFunc(a.all(), func(d *answerDocument) bool { return d.claim.busy() })
}

func (a *answers) stopAll() {
	for _, document := range a.all() {
		document.claim.interrupt()
	}
}

func (s *server) inState(path string) bool {
	_, inside := workspace.Relative(workspace.RealPath(s.assistant.Sources().StateDir()), path)
	return inside
}

func (s *server) isAnswer(path string) bool {
	return filepath.Ext(path) == ".md" && filepath.Base(filepath.Dir(path)) == session.AnswersFolder && (s.answers.known(path) != nil || s.inState(path))
}

// answerPath prepares the folder for a conversation's document. If the state folder cannot be
// written, a temporary one serves.
func (s *server) answerPath(root, conversation string) string {
	prepare := func(dir string) error {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, rootNote), []byte(root), 0o600)
	}
	dir := filepath.Join(s.assistant.Project(root).Dir, session.AnswersFolder)
	if prepare(dir) != nil {
		if temporary, err := os.MkdirTemp("", "aiserve-"); err == nil {
			dir = filepath.Join(temporary, session.AnswersFolder)
			_ = prepare(dir) // an editor can still hold the document with no file
		}
	}
	return workspace.RealPath(filepath.Join(dir, conversation+".md"))
}

func (s *server) conversationAt(path string) (root, conversation string) {
	note, _ := os.ReadFile(filepath.Join(filepath.Dir(path), rootNote)) // with none, the editor's roots are searched
	// The note is out of date if the project has moved.
	root = cmp.Or(statedir.RootOf(filepath.Dir(filepath.Dir(path))), string(note))
	return root, conversationOf(path)
}

func conversationOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".md") }
