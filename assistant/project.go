package assistant

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"aiserve/assistant/agent/mcp"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/provider/preset"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
)

// project is what the assistant keeps for one root, which is "" for turns that have none.
type project struct {
	root    string
	index   index.Index
	history history.Store
	servers mcp.Servers
}

func (a *Assistant) project(root string) *project {
	found, ok := a.projects.Load(root)
	if !ok {
		dir := a.Sources().WorkspaceDir(root)
		found, _ = a.projects.LoadOrStore(root, &project{
			root: root, index: index.Index{Path: filepath.Join(dir, "index")}, history: history.Store{Path: filepath.Join(dir, "history.db")},
		})
	}
	return found.(*project)
}

func (p *project) close() {
	var stopping sync.WaitGroup
	defer stopping.Wait()
	stopping.Go(p.index.Close)
	stopping.Go(p.servers.Close)
	_ = p.history.Close() // the turn that could not be saved has said so
}

// rootsFor returns the root whose history a turn joins, and the root that its code comes from.
// They differ for a file outside every root, such as a library's.
func (a *Assistant) rootsFor(editor workspace.Editor, location *workspace.Location) (home, code string) {
	if len(editor.Roots) > 0 {
		home = editor.Roots[0]
	}
	if location == nil || workspace.PathOf(location.URI) == "" {
		return home, home
	}
	key := workspace.KeyOf(location.URI)
	if root := editor.RootOf(key); root != "" {
		return root, root
	}
	if _, err := os.Stat(key); err != nil && editor.Document(location.URI) == nil {
		return home, home // a mistyped path is no reason to look through the folder that it names
	}
	code = workspace.FindRoot(filepath.Dir(key), a.userHome())
	return cmp.Or(home, code), code
}

// Home returns the root whose history a new conversation at location joins. location may be nil.
func (a *Assistant) Home(editor workspace.Editor, location *workspace.Location) string {
	home, _ := a.rootsFor(editor, location)
	return home
}

func (a *Assistant) userHome() string { return workspace.RealPath(a.Sources().Home()) }

// view opens a root behind its privacy rules. It returns no view with an error, since settings
// that cannot be read may be hiding some of those rules.
func (a *Assistant) view(editor workspace.Editor, root string) (*workspace.View, error) {
	settings, err := a.Sources().Load(root)
	if err != nil {
		return nil, err
	}
	return workspace.NewView(editor, root, a.userHome(), settings.Ignore), nil
}

// Index brings the index of every root up to date in the background.
func (a *Assistant) Index(editor workspace.Editor) {
	for _, root := range editor.Roots {
		if view, err := a.view(editor, root); err == nil {
			a.project(root).index.Refresh(view)
		}
	}
}

// Warm does ahead of time the parsing that a question at location will need. It calls no
// model, and returns at once if it is busy with another place.
func (a *Assistant) Warm(editor workspace.Editor, location workspace.Location) {
	if !a.warming.CompareAndSwap(false, true) {
		return
	}
	defer a.warming.Store(false)
	root := editor.RootOf(workspace.KeyOf(location.URI))
	if view, err := a.view(editor, root); err == nil && root != "" {
		const limit = 300 * time.Millisecond
		ctx, cancel := context.WithTimeout(context.Background(), limit)
		defer cancel()
		gather.Warm(a.project(root).index.Peek(ctx, view), location)
	}
}

// Status describes the assistant without calling any server.
type Status struct {
	Index      index.Status `json:"index"`
	Roots      []string     `json:"roots"`
	Model      string       `json:"model,omitempty"` // as configured
	Completion string       `json:"completion,omitempty"`
	Keys       []string     `json:"keys"`            // the variables that they are read from
	Error      string       `json:"error,omitempty"` // in the settings
}

// Status sums up the editor's roots.
func (a *Assistant) Status(editor workspace.Editor) Status {
	status := Status{Index: index.Status{Ready: true}, Roots: editor.Roots}
	for _, root := range editor.Roots {
		own := a.project(root).index.Status()
		status.Index = index.Status{
			Ready: status.Index.Ready && own.Ready, Files: status.Index.Files + own.Files, Partial: status.Index.Partial || own.Partial,
		}
	}
	if !status.Index.Ready {
		a.Index(editor)
	}
	settings, err := a.Sources().Load(a.Home(editor, nil))
	if status.Model, status.Completion, status.Keys = settings.Model, settings.CompletionModel, keyVariables(settings); err != nil {
		status.Error = err.Error()
	}
	return status
}

func keyVariables(settings config.Settings) []string {
	names := []string{"AISERVE_API_KEY"}
	for _, each := range preset.All {
		names = append(names, each.KeyVariable)
	}
	for _, each := range settings.Models {
		names = append(names, each.KeyVariable)
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}
