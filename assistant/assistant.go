// Package assistant runs one turn of a conversation, for any front end.
package assistant

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
)

// Turn is one message from the user, with what their editor showed at that moment.
type Turn struct {
	Text         string
	Conversation string // "" starts one
	From         string // the id of an earlier turn, which this one replaces with all that followed it
	Model        string // that the conversation switches to first
	Input        string // text that goes with the question, such as a pipe's
	Images       []Image
	Location     *workspace.Location
	Diagnostics  []gather.Diagnostic
	Editor       workspace.Editor
	Now          func() workspace.Editor // the editor at any later moment; nil if it cannot change
}

// Host is a front end, as a turn sees it.
type Host interface {
	Emit(Event)
	// Approve shows all that was emitted, then asks. The zero decision is no.
	Approve(ctx context.Context, approval Approval) Decision
	// Apply makes an open document hold text. It returns workspace.ErrMoved, and changes nothing,
	// if the document is no longer this version.
	Apply(ctx context.Context, document *workspace.Document, text string) error
}

// Outcome is how a turn ended.
type Outcome struct {
	Conversation string       `json:"conversation"`
	Text         string       `json:"text"`
	Finish       model.Finish `json:"finish"`
	Usage        model.Usage  `json:"usage"`
	Reload       bool         `json:"reload,omitzero"` // a command has changed which turns the conversation has
}

// ErrBadTurn marks an error as the fault of what was asked.
var ErrBadTurn = errors.New("bad request")

type badTurnError struct{ error }

func badTurn(format string, args ...any) error { return badTurnError{fmt.Errorf(format, args...)} }

func (e badTurnError) Unwrap() []error { return []error{ErrBadTurn, e.error} }

// Assistant serves any number of turns at once. It opens nothing until a turn needs it.
type Assistant struct {
	sources   atomic.Pointer[config.Sources]
	finder    provider.Finder
	masker    func() *redact.Masker
	projects  sync.Map // root to *project
	warming   atomic.Bool
	refusals  refusals
	ledger    ledger.Ledger
	landing   sync.Mutex // one edit at a time
	told      once       // notices that a conversation has had
	suggester suggester
}

// New returns an assistant that takes its settings from sources.
func New(sources config.Sources) *Assistant {
	a := &Assistant{ledger: ledger.Ledger{Path: filepath.Join(sources.StateDir(), "usage.db")}}
	a.sources.Store(&sources)
	a.masker = sync.OnceValue(func() *redact.Masker {
		salt, _ := sources.Secret("salt") // if it cannot be stored, placeholders still hold for as long as the process does
		return redact.New([]byte(cmp.Or(salt, rand.Text())))
	})
	return a
}

// Sources returns where settings come from.
func (a *Assistant) Sources() config.Sources { return *a.sources.Load() }

// SetEditorSettings replaces the editor's layer of settings.
func (a *Assistant) SetEditorSettings(settings map[string]any) {
	sources := a.Sources()
	sources.Editor = settings
	a.sources.Store(&sources)
}

// Run runs a turn to its end. Cancelling ctx is no error: the outcome says so, and keeps the
// text. An error means that there is no answer at all.
func (a *Assistant) Run(ctx context.Context, turn Turn, host Host) (_ Outcome, err error) {
	defer survive(&err) // so that a front end still ends its progress and its outbox
	t, err := a.begin(turn, host)
	if err == nil {
		err = t.run(ctx)
	}
	t.outcome.Text = t.text.String()
	if ctx.Err() != nil && (err != nil || t.outcome.Finish == "") {
		t.outcome.Finish, err = model.Cancelled, nil
	}
	if err != nil {
		return t.outcome, maskedError{a.Mask(err.Error()), err}
	}
	return t.outcome, nil
}

func survive(err *error) {
	if fault := recover(); fault != nil {
		log.Printf("panic: %v\n%s", fault, debug.Stack())
		*err = fmt.Errorf("internal error: %v", fault)
	}
}

// Close saves what is unsaved, and stops all background work.
func (a *Assistant) Close() {
	var closing sync.WaitGroup
	for _, value := range a.projects.Range {
		closing.Go(value.(*project).close)
	}
	_ = a.ledger.Close() // the call that could not be recorded has said so
	closing.Wait()
}
