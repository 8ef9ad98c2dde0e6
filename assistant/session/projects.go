package session

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
)

// Projects holds the state of every root that the process has used. It opens nothing until a turn needs it.
type Projects struct {
	Secrets *Secrets

	sources atomic.Pointer[config.Sources]
	byRoot  sync.Map // root to *Project
	noticed SeenSet  // the notices that each conversation has had
}

// NewProjects returns an empty set of projects that take their settings from sources.
func NewProjects(sources config.Sources) *Projects {
	p := &Projects{Secrets: newSecrets(sources)}
	p.sources.Store(&sources)
	return p
}

// Sources returns where settings come from.
func (p *Projects) Sources() config.Sources { return *p.sources.Load() }

// SetEditorSettings replaces the editor's layer of settings.
func (p *Projects) SetEditorSettings(settings map[string]any) {
	sources := p.Sources()
	sources.Editor = settings
	p.sources.Store(&sources)
}

// UserHome is the real path of the user's home folder.
func (p *Projects) UserHome() string { return workspace.RealPath(p.Sources().Home()) }

// Get returns the project at root. The root "" is for turns that have no folder.
func (p *Projects) Get(root string) *Project {
	found, ok := p.byRoot.Load(root)
	if !ok {
		found, _ = p.byRoot.LoadOrStore(root, newProject(root, p.Sources().WorkspaceDir(root), p.Secrets))
	}
	return found.(*Project)
}

// Close saves what is unsaved, and stops all background work.
func (p *Projects) Close() {
	var closing sync.WaitGroup
	for _, project := range p.byRoot.Range {
		closing.Go(project.(*Project).close)
	}
	closing.Wait()
}

// RootsFor returns the root whose history a turn joins, and the root that its code comes from.
// They differ for a file outside every root, such as a library's. location may be nil.
func (p *Projects) RootsFor(editor workspace.Editor, location *workspace.Location) (home, code string) {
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
		return home, home // A mistyped path is no reason to look through the folder that it names.
	}
	code = workspace.FindRoot(filepath.Dir(key), p.UserHome())
	return cmp.Or(home, code), code
}

// Home returns the project whose history a new conversation at location joins. location may be nil.
func (p *Projects) Home(editor workspace.Editor, location *workspace.Location) *Project {
	home, _ := p.RootsFor(editor, location)
	return p.Get(home)
}

// View opens a root behind its privacy rules. It fails if the settings cannot be read, because
// they may hold some of those rules.
func (p *Projects) View(editor workspace.Editor, root string) (*workspace.View, error) {
	settings, err := p.Sources().Load(root)
	if err != nil {
		return nil, err
	}
	return p.ViewWith(settings, editor, root), nil
}

// ViewWith is View for a caller that has loaded the root's settings.
func (p *Projects) ViewWith(settings config.Settings, editor workspace.Editor, root string) *workspace.View {
	return workspace.NewView(editor, root, p.UserHome(), settings.Ignore)
}

// RefreshIndexes brings the index of every root up to date in the background.
func (p *Projects) RefreshIndexes(editor workspace.Editor) {
	for _, root := range editor.Roots {
		if view, err := p.View(editor, root); err == nil {
			p.Get(root).Index.Refresh(view)
		}
	}
}

// Find looks for a conversation in the location's project, then in the editor's other roots. If
// the editor has no roots, it looks in every project that this process has used. It returns the
// conversation's project and its recent entries, or with an error the location's project.
func (p *Projects) Find(editor workspace.Editor, location *workspace.Location, conversation string) (*Project, []history.Entry, error) {
	home := p.Home(editor, location)
	roots := slices.Concat([]string{home.Root}, editor.Roots)
	if len(editor.Roots) == 0 {
		for root := range p.byRoot.Range {
			roots = append(roots, root.(string))
		}
	}
	var failure error
	for _, root := range slices.Compact(roots) {
		entries, err := p.Get(root).History.Recent(conversation)
		if len(entries) > 0 && !history.IsCheckpoint(conversation) {
			return p.Get(root), entries, err
		}
		failure = cmp.Or(failure, err)
	}
	return home, nil, cmp.Or(failure, errNoConversation(conversation))
}

func errNoConversation(id string) error {
	return event.BadRequest("this workspace has no conversation %.40q (/list shows those that it has)", id)
}
