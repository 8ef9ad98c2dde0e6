package session

import (
	"slices"
	"sync"

	"aiserve/assistant/config"
	"aiserve/assistant/workspace"
)

// Scope is where a turn works: its projects, the editor, and the settings in force there.
type Scope struct {
	Projects *Projects
	Home     *Project         // holds the conversation
	Code     *Project         // holds the code that the turn is about
	Editor   workspace.Editor // as it was when the turn began

	now       func() workspace.Editor
	localOnly bool // some code in the conversation must stay on this computer

	mu     sync.Mutex
	loaded map[string]loadedSettings // by root
}

type loadedSettings struct {
	settings config.Settings
	err      error
	stale    bool
}

// settingsOf loads a root's settings once for each step of the turn. If they break during the
// turn, it returns the earlier settings with the error, so that limits still hold.
func (s *Scope) settingsOf(root string) (config.Settings, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known, ok := s.loaded[root]
	if !ok || known.stale {
		settings, err := s.Projects.Settings(root)
		if err != nil && ok {
			settings = known.settings
		}
		known = loadedSettings{settings: settings, err: err}
		s.loaded[root] = known
	}
	return known.settings, known.err
}

func (s *Scope) expireSettings() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for root, known := range s.loaded {
		known.stale = true
		s.loaded[root] = known
	}
}

// Settings returns the settings of the conversation's project. They are incomplete if SettingsError is not nil.
func (s *Scope) Settings() config.Settings {
	settings, _ := s.settingsOf(s.Home.Root)
	settings.LocalOnly = settings.LocalOnly || s.localOnly
	return settings
}

// SettingsError says why the settings could not be read. Only some commands can work without them.
func (s *Scope) SettingsError() error {
	_, err := s.settingsOf(s.Home.Root)
	return err
}

// EditorNow returns the editor as it is at this moment, with the roots that the turn began with.
func (s *Scope) EditorNow() workspace.Editor {
	if s.now == nil {
		return s.Editor
	}
	editor := s.now()
	editor.Roots = s.Editor.Roots
	return editor
}

// View reads the turn's code as it is at this moment.
func (s *Scope) View() (*workspace.View, error) { return s.ViewOf(s.EditorNow(), s.Code.Root) }

// ViewOf reads any root under one state of the editor. It fails if the root's settings cannot be read.
func (s *Scope) ViewOf(editor workspace.Editor, root string) (*workspace.View, error) {
	settings, err := s.settingsOf(root)
	if err != nil {
		return nil, err
	}
	return s.Projects.ViewWith(settings, editor, root), nil
}

// InWorkspace reports whether the turn's code is in a root that the user opened. With no roots,
// any project counts. The model may not explore the folder around a stray file.
func (s *Scope) InWorkspace() bool {
	if len(s.Editor.Roots) > 0 {
		return slices.Contains(s.Editor.Roots, s.Code.Root)
	}
	_, holdsHome := workspace.Relative(s.Code.Root, s.Projects.UserHome())
	return s.Code.Root != "" && !holdsHome
}
