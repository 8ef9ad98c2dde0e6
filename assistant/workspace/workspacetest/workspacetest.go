// Package workspacetest makes small workspaces for tests.
package workspacetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/folders"
)

// Workspace is a root and a home folder of its own.
type Workspace struct {
	Root, Home string
	Marked     *workspace.Location // where "$0" stood, up to "$1" if there was one
	t          testing.TB
}

// Make writes the files of a txtar archive into a root whose name needs escaping in a URI.
func Make(t testing.TB, archive string) *Workspace {
	t.Helper()
	// The name of t.TempDir holds the test's name, which an assertion could then find in any message with a path.
	base, err := os.MkdirTemp("", "test-")
	OK(t, err)
	t.Cleanup(func() { OK(t, os.RemoveAll(base)) })
	base = workspace.RealPath(base)
	w := &Workspace{Root: filepath.Join(base, "my (项目) 100%"), Home: filepath.Join(base, "home"), t: t}
	for _, dir := range []string{w.Root, w.Home} {
		w.must(os.Mkdir(dir, 0o755))
	}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		text := string(file.Data)
		if start := strings.Index(text, "$0"); start >= 0 {
			text = strings.Replace(text, "$0", "", 1)
			end := max(start, strings.Index(text, "$1"))
			text = strings.Replace(text, "$1", "", 1)
			w.Marked = &workspace.Location{URI: w.URI(file.Name), Range: workspace.UTF16.Range(text, start, end)}
		}
		w.Write(file.Name, text)
	}
	return w
}

// Path is the absolute path of a name in the root, or with "~/" in the home folder.
func (w *Workspace) Path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(w.Home, rest)
	}
	return filepath.Join(w.Root, name)
}

// URI is the file URI of a name.
func (w *Workspace) URI(name string) string { return workspace.URIOf(w.Path(name)) }

// Write creates or replaces a file.
func (w *Workspace) Write(name, text string) {
	w.t.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.Path(name)), 0o755))
	w.must(os.WriteFile(w.Path(name), []byte(text), 0o644))
}

// Read returns a file's bytes.
func (w *Workspace) Read(name string) string {
	w.t.Helper()
	text, err := os.ReadFile(w.Path(name))
	w.must(err)
	return string(text)
}

// Replace changes the first old in a file.
func (w *Workspace) Replace(name, old, replacement string) {
	w.t.Helper()
	text := w.Read(name)
	Contains(w.t, text, old)
	w.Write(name, strings.Replace(text, old, replacement, 1))
}

// Link makes name a symbolic link to target.
func (w *Workspace) Link(name, target string) {
	w.t.Helper()
	w.must(os.Symlink(target, w.Path(name)))
}

// Git runs git in the root, and returns its output.
func (w *Workspace) Git(args ...string) string {
	w.t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir, command.Env = w.Root, append(os.Environ(), "HOME="+w.Home, "XDG_CONFIG_HOME=", "GIT_CONFIG_NOSYSTEM=1")
	output, err := command.CombinedOutput()
	if err != nil {
		w.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return string(output)
}

// Commit commits all that is in a folder, even what git ignores. It makes the folder a repository if it is none.
func (w *Workspace) Commit(dir string) {
	w.t.Helper()
	w.Git("-C", w.Path(dir), "init", "-q", "-b", "main")
	w.Git("-C", w.Path(dir), "add", "--force", ".")
	w.Git("-C", w.Path(dir), "commit", "-qm", "Save")
}

// Editor has the root and no open documents.
func (w *Workspace) Editor() workspace.Editor {
	return workspace.Editor{Roots: []string{w.Root}, Encoding: workspace.UTF16}
}

// View reads the root as it is now.
func (w *Workspace) View() *workspace.View { return workspace.NewView(w.Editor(), w.Root, w.Home, nil) }

// Views returns a source of views that share their listings, as those of a running server do.
func (w *Workspace) Views() func() *workspace.View {
	shared := folders.New(w.Root, "")
	w.t.Cleanup(shared.Close)
	return func() *workspace.View {
		view := w.View()
		view.Folders = shared
		return view
	}
}

func (w *Workspace) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
