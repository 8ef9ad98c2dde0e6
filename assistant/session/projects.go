package session

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session/history"
	"aiserve/assistant/session/statedir"
	"aiserve/assistant/workspace"
)

// Projects holds the state of every root that the process has used. It opens nothing until a turn needs it.
type Projects struct {
	Secrets *Secrets
	// BeforeDelete is called with a conversation that is about to be deleted. It may be nil.
	BeforeDelete func(conversation string)

	sources atomic.Pointer[config.Sources]
	byRoot  sync.Map   // root to *Project
	opening sync.Mutex // held while a project is added to byRoot
	noticed SeenSet    // the notices that each conversation has had
	pins    pins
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

// Get returns the project at root. The root "" is for turns that have no folder. If
// another folder has taken the root's path since the last call, it returns a new project.
func (p *Projects) Get(root string) *Project {
	if project := p.loaded(root); project != nil && project.state.Check() {
		return project
	}
	p.opening.Lock()
	defer p.opening.Unlock()
	if old := p.loaded(root); old != nil {
		if old.state.Check() {
			return old
		}
		old.close() // What it has not saved yet must reach its own state folder before that moves.
	}
	project := newProject(root, p.Sources().WorkspaceDir(root), p.Secrets)
	project.state = statedir.Open(root, project.Dir, p.UserHome())
	project.projects, project.History.CurrentPath = p, project.CurrentPath
	p.byRoot.Store(root, project)
	return project
}

func (p *Projects) loaded(root string) *Project {
	found, _ := p.byRoot.Load(root)
	project, _ := found.(*Project)
	return project
}

// CurrentPath returns where a path is now that the project stored at some time. A conversation may
// hold code from other projects, which may have moved too. History applies it to all that it reads.
func (p *Project) CurrentPath(path string, storedAt time.Time) string {
	if current, ok := p.state.CurrentPath(path, storedAt); ok {
		return current
	}
	for _, other := range p.projects.byRoot.Range {
		if current, _ := other.(*Project).state.CurrentPath(path, storedAt); current != path {
			return current
		}
	}
	return path
}

// Claim makes sure that the state folder named after root is that project's own. It must come
// before any use of the trust that is stored there.
func (p *Projects) Claim(root string) error { return p.Get(root).state.Err() }

// Settings loads a root's settings. They are incomplete if there is an error.
func (p *Projects) Settings(root string) (config.Settings, error) {
	if err := p.Claim(root); err != nil {
		settings, _ := p.Sources().Load("")
		return settings, err
	}
	return p.Sources().Load(root)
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
	settings, err := p.Settings(root)
	if err != nil {
		return nil, err
	}
	return p.ViewWith(settings, editor, root), nil
}

// ViewWith is View for a caller that has loaded the root's settings.
func (p *Projects) ViewWith(settings config.Settings, editor workspace.Editor, root string) *workspace.View {
	view := workspace.NewView(editor, root, p.UserHome(), settings.Ignore)
	view.Libraries = p.libraryAccess(settings, root)
	if project := p.loaded(root); project != nil {
		view.Folders = project.Folders
	}
	view.Merge = edit.CatchUp
	return view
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
	var projects []*Project // All are opened first, since a history may name the former path of any of them.
	for _, root := range slices.Compact(roots) {
		projects = append(projects, p.Get(root))
	}
	var failure error
	for _, project := range projects {
		entries, err := project.History.Recent(conversation)
		if len(entries) > 0 && !history.IsCheckpoint(conversation) {
			return project, entries, err
		}
		failure = cmp.Or(failure, err)
	}
	return home, nil, cmp.Or(failure, errNoConversation(conversation))
}

func errNoConversation(id string) error {
	return event.BadRequest("this workspace has no conversation %.40q (/list shows those that it has)", id)
}
