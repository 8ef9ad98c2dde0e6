// Package gather chooses the code that goes with a question, within a budget, and renders it.
package gather

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
)

// Request is a question and what surrounds it.
type Request struct {
	Question     string
	Focus        *Focus // nil with no selection
	Diagnostics  []Diagnostic
	Alone        bool     // only what has changed is wanted
	Bare         bool     // only what is mentioned is wanted, and what that uses
	CanSearch    bool     // the model has tools with which to find more code
	BudgetChosen bool     // the user has set Budget
	Changes      *Changes // as if they were mentioned
	Purpose      Purpose
	Budget       int
	Extra        int           // tokens beyond Budget, which only the selection, mentions and Changes may take
	Earlier      []slice.Slice // what the conversation holds already, oldest first
	OwnEdits     []OwnEdit     // oldest first
}

// Purpose says what the model is asked to do with the focus.
type Purpose int

// The purposes.
const (
	Reading Purpose = iota
	WritingCode
	WritingTests
	LookingUp // another agent wants the focus and what it uses, and has other tools for the rest
)

// Diagnostic is a problem that another tool has reported.
type Diagnostic = workspace.Diagnostic

// Context is what goes before the question. Its text is masked.
type Context struct {
	Text    string
	Slices  []slice.Slice
	Notices []string
	Unknown []string // the words after an @ that name nothing

	OnlyMatches bool // it has no code but what matches the question's words
}

// gatherer fills one plan.
type gatherer struct {
	Request
	*plan
	ctx      context.Context
	files    *index.Snapshot
	resolver *resolve.Resolver
	masker   *redact.Masker
	notices  []string
	unknown  []string
	borrowed int // how much of Extra is spent
}

// Gather spends the budget in order of worth: what the user pointed at, what has changed
// since the model saw it, then what that code needs in order to be understood.
func Gather(ctx context.Context, files *index.Snapshot, masker *redact.Masker, request Request) Context {
	g := &gatherer{Request: request, plan: newPlan(request.Budget), ctx: ctx, files: files, resolver: resolve.New(files), masker: masker}
	var learning sync.WaitGroup
	if g.Focus != nil { // A large file's secrets take a while to find, and are not needed until the text is rendered.
		learning.Go(func() { masker.Learn(g.Focus.Text) })
	}
	stale := g.recall()
	var mentions []mention
	if !g.Alone {
		mentions = g.findMentions()
	}
	if g.Changes != nil {
		mentions = append(mentions, mention{word: diffMention, changes: g.Changes})
	}
	if g.Focus != nil {
		g.addFocus(len(mentions) > 0)
		g.addDiagnostics(false)
	}
	g.addMentions(mentions)
	g.refresh(stale)
	searches := g.Focus == nil && len(mentions) == 0 && !g.Alone && !g.Bare
	var found matches
	if searches {
		found = g.findMatches() // Git lists the changed files meanwhile.
	}
	if !g.Bare {
		g.addWorkspaceState()
	}
	if !g.Alone && !g.Bare {
		g.addLibraryNames()
	}
	onlyMatches := false
	if g.Focus != nil {
		g.addSurroundings()
	} else if searches {
		g.addMatches(found)
		onlyMatches = !g.followsUp()
	} else {
		g.addUsesOfMentions(mentions)
	}
	learning.Wait()
	text := g.render()
	if files.LibrariesPartial() {
		g.notice("Some libraries were not read in time, so their declarations may be missing. The next question gets further.")
	}
	g.notices = slices.Concat(g.notices, files.IgnoreFileNotices(), files.LibraryNotices())
	if g.Focus != nil && g.Purpose != LookingUp {
		text += g.Focus.pointer(masker)
	}
	return Context{masker.Mask(text), g.describe(), g.notices, g.unknown, onlyMatches}
}

func (g *gatherer) notice(format string, args ...any) {
	g.notices = append(g.notices, fmt.Sprintf(format, args...))
}

// addDiagnostics lists the problems inside the focus, or all that the editor passed.
func (g *gatherer) addDiagnostics(all bool) {
	var lines []string
	for _, problem := range g.Diagnostics {
		name, inside := workspace.Relative(g.files.Root, workspace.KeyOf(problem.URI))
		inFocus := g.Focus != nil && (problem.URI == "" || name == g.Focus.Path || problem.URI == g.Focus.uri)
		if inFocus {
			name = g.Focus.Path
		} else if !all || !inside || g.files.Withheld(name, false) != nil {
			continue
		}
		if !all && (problem.Range.End.Line < g.Focus.whole.First || problem.Range.Start.Line > g.Focus.whole.Last) {
			continue
		}
		lines = append(lines, problem.Line(name))
	}
	if len(lines) > 0 {
		g.addNote("diagnostics", "reported problems", "Reported problems", strings.Join(slices.Compact(lines), "\n"), g.share(20))
	} else if all {
		g.notice("The editor passed no diagnostics.")
	}
}

// addWorkspaceState says in brief what the user is working on.
func (g *gatherer) addWorkspaceState() {
	var lines []string
	add := func(label string, names []string) {
		if len(names) > 0 {
			lines = append(lines, label+": "+textutil.SomeOf(names))
		}
	}
	add("Git branch", strings.Fields(g.files.Branch()))
	if changed, current := g.files.ChangedFiles(); current {
		add("Changed files", changed)
	} else {
		add("Changed files, when last checked", changed)
	}
	if open := g.files.OpenFiles(); len(open) > 1 || g.Focus == nil && len(g.Earlier) == 0 {
		add("Open files", open)
	}
	if len(lines) > 0 {
		g.addNote("workspace", "branch, changed and open files", "The workspace", strings.Join(lines, "\n"), g.share(5))
	}
}
