package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"aiserve/assistant/config"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
)

// Secrets holds the process's one masker, and teaches it the values that no rule could recognise.
type Secrets struct {
	masker func() *redact.Masker
}

func newSecrets(sources config.Sources) *Secrets {
	return &Secrets{masker: sync.OnceValue(func() *redact.Masker {
		salt, _ := sources.Secret("salt") // Without a stored salt, placeholders hold until the process ends.
		return redact.New([]byte(cmp.Or(salt, rand.Text())))
	})}
}

// Masker returns the masker.
func (s *Secrets) Masker() *redact.Masker { return s.masker() }

// Mask replaces the secrets in text with placeholders.
func (s *Secrets) Mask(text string) string { return s.masker().Mask(text) }

// LearnProject learns the keys in a root's settings, and the values of its .env and its MCP servers.
func (s *Secrets) LearnProject(root string, settings config.Settings) {
	s.LearnKeys(settings.Secrets())
	s.LearnEnvFile(filepath.Join(root, ".env"))
	s.LearnServers(settings.MCP)
}

// LearnServers learns the values that MCP servers are given, since a server may echo them.
func (s *Secrets) LearnServers(servers map[string]config.Server) {
	for _, server := range servers {
		for _, value := range server.Given() {
			s.masker().LearnValues(strings.Fields(value)...)
		}
	}
}

// LearnKeys has the user's own keys masked wherever they turn up. It passes over a short key,
// which is a local server's stand-in such as "lm-studio".
func (s *Secrets) LearnKeys(keys []string) {
	const shortestKey = 12
	for _, key := range keys {
		if len(key) >= shortestKey {
			s.masker().Remember(key)
		}
	}
}

// LearnEnvFile has the values of a .env file masked wherever they turn up, as in a log or in git's history.
func (s *Secrets) LearnEnvFile(path string) {
	if !filepath.IsAbs(path) || !workspace.IsEnvFile(filepath.ToSlash(path)) {
		return
	}
	if text, err := workspace.ReadText(path); err == nil {
		s.masker().LearnEnv(text)
	}
}

// LearnEnvFiles learns the env files that the index has listed, and those that the editor has open.
func (s *Secrets) LearnEnvFiles(view *workspace.View, names []string) {
	for _, name := range names {
		s.LearnEnvFile(view.Abs(name))
	}
	for _, document := range view.Documents() {
		if workspace.IsEnvFile(filepath.ToSlash(document.Key)) {
			s.masker().LearnEnv(document.Text)
		}
	}
}

// LearnEnvFiles learns every env file of the roots that a turn can see. It must come before text is taken
// from the workspace or the user, who may have written a secret a moment ago. It fails only if the turn is
// cancelled during a slow search, since the question must not be stored with values still unknown.
func (s *Session) LearnEnvFiles(ctx context.Context) error {
	const gracePeriod = time.Second
	search, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(gracePeriod, cancel) })()

	roots := slices.Concat([]string{s.Home.Root}, s.OtherRoots(), s.Editor.Roots)
	slices.Sort(roots)
	for _, root := range slices.Compact(roots) {
		settings, _ := s.settingsOf(root) // Broken settings only mean fewer folders to pass over.
		view := s.Projects.ViewWith(settings, s.EditorNow(), root)
		s.Projects.Secrets.LearnEnvFiles(view, s.Projects.Get(root).envFiles(search, view))
	}
	return search.Err()
}

// LearnSettingsFiles learns the secrets in the workspace's settings files, since a program can print
// a value without the name that marks it. It reads only the files that have changed since the last call.
func (s *Session) LearnSettingsFiles(ctx context.Context) { s.readSettingsFiles(ctx, s.learnSettings) }

// LearnSettingsFilesAhead is LearnSettingsFiles for the background. It keeps to one core, so that the turn is not held up.
func (s *Session) LearnSettingsFilesAhead(ctx context.Context) {
	var oneAtATime sync.Mutex
	s.readSettingsFiles(ctx, func(kind workspace.SettingsKind, text string) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		s.learnSettings(kind, text)
	})
}

func (s *Session) learnSettings(kind workspace.SettingsKind, text string) {
	if kind == workspace.SampleData {
		s.Masker().LearnSamples(text)
	} else {
		s.Masker().LearnSettings(text)
	}
}

func (s *Session) readSettingsFiles(ctx context.Context, learn func(kind workspace.SettingsKind, text string)) {
	view := s.Projects.ViewWith(s.Settings(), s.EditorNow(), s.Code.Root)
	s.Projects.Get(s.Code.Root).Index.ReadChangedSettings(ctx, view, learn)
	for _, name := range view.OpenFiles() {
		if kind, document := workspace.SettingsKindOf(name), view.Buffer(name); kind != workspace.NotSettings && document.Unsaved() {
			learn(kind, document.Text)
		}
	}
}

// MaskOutput masks what a program has printed, which may come from a file that has just been written.
func (s *Session) MaskOutput(output string) string {
	if output != "" {
		ctx := context.Background() // Output is kept even if the turn is cancelled.
		_ = s.LearnEnvFiles(ctx)
		s.LearnSettingsFiles(ctx)
	}
	return s.Masker().Mask(output)
}

// envFiles lists a project's env files. If that is slow, it starts the index's first sweep meanwhile,
// so that the turn's wait for the index is not added to its wait for the list.
func (p *Project) envFiles(ctx context.Context, view *workspace.View) []string {
	const slowSearch = 30 * time.Millisecond
	if !p.Index.Status().Ready {
		defer time.AfterFunc(slowSearch, func() { p.Index.Refresh(view) }).Stop()
	}
	return p.Index.EnvFiles(ctx, view)
}

// MaskError masks an error's message, so that a server cannot echo a key into a log.
func (s *Secrets) MaskError(err error) error {
	if err == nil {
		return nil
	}
	return maskedError{s.Mask(err.Error()), err}
}

type maskedError struct {
	message string
	cause   error
}

func (e maskedError) Error() string { return e.message }
func (e maskedError) Unwrap() error { return e.cause }
