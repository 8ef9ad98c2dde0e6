package sandbox

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"aiserve/assistant/workspace"
)

// Policy says what a command sees of the disk. Paths are real and absolute. Whatever lies
// outside the covered folders can be read, and not written.
type Policy struct {
	Root     string
	Covered  []string          // folders that appear empty and read-only, but for what is listed below
	Private  []string          // folders whose place is taken by one in the scratch folder
	Readable []string          // inside covered or private folders
	Writable []string          // the root among them
	Caches   []string          // writable too, and provided if they are missing
	Frozen   []string          // inside writable folders, and read-only all the same
	Hidden   []string          // files and folders that appear empty
	Unsaved  map[string]string // files that appear with other text, and read-only

	view      *workspace.View
	home      string
	worktrees []string // the folders in the workspace that hold a .git, outermost first
}

// The home folder is covered. These parts of it, and those on the PATH, stay in sight.
var (
	toolchains = strings.Fields(`go .cargo .rustup .pyenv .nvm .volta .bun .deno .asdf .rbenv .gem .sdkman .dotnet .m2 .gradle .virtualenvs
		.local/bin .local/lib .local/share/uv .local/share/mise .local/share/pnpm .local/share/pipx .local/share/virtualenvs
		.config/go .config/git/config .gitconfig`)
	caches = strings.Fields(`.cache/go-build go/pkg .cache/pip .cache/uv .cache/yarn .cache/ccache .npm
		.cargo/registry .cargo/git .m2/repository .gradle/caches .nuget/packages Library/Caches/go-build`)
	// privateFolders are where any tool may expect to write.
	privateFolders = []string{".cache"}
	toolSecrets    = strings.Fields(`.cargo/credentials .cargo/credentials.toml .m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties .gem/credentials`)
	// frozenNames hold what would later run outside the sandbox, or would loosen it.
	frozenNames = []string{".git", ".husky", ".githooks", ".aiserve", ".aiserveignore"}
)

// maxEntries bounds the search for secrets. A workspace with more is refused, not half protected.
const maxEntries = 1_000_000

// PolicyFor confines a command to a workspace. private lists aiserve's own folders.
func PolicyFor(view *workspace.View, home string, getenv func(string) string, private ...string) (Policy, error) {
	if view.Root == "" || view.HoldsHome() {
		return Policy{}, errors.New("commands run only in a project's folder, and this workspace has none or is the home folder")
	}
	home = workspace.RealPath(home)
	inHome := func(names []string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(home, name))
		}
		return paths
	}
	p := Policy{
		Root: view.Root, Covered: []string{home}, Private: inHome(privateFolders), Readable: inHome(toolchains),
		Writable: []string{view.Root}, Caches: inHome(caches),
		Hidden: inHome(toolSecrets), Unsaved: map[string]string{}, view: view, home: home,
	}
	for _, dir := range private {
		p.Hidden = append(p.Hidden, workspace.RealPath(dir))
	}
	p.Hidden = append(p.Hidden, "/etc/shadow", "/etc/ssh", "/etc/ssl/private")
	for _, dir := range filepath.SplitList(getenv("PATH")) {
		// A toolchain keeps its libraries beside its programs.
		if dir = workspace.RealPath(dir); path.Base(dir) == "bin" && !slices.Contains([]string{home, filepath.Join(home, ".local"), "/tmp", "/"}, filepath.Dir(dir)) {
			dir = filepath.Dir(dir)
		}
		_, covered := workspace.Relative(home, dir)
		if _, own := workspace.Relative(view.Root, dir); !own && dir != home && (covered || strings.HasPrefix(dir, "/tmp/")) {
			p.Readable = append(p.Readable, dir)
		}
	}
	for _, variable := range []string{"GOCACHE", "GOMODCACHE", "CARGO_TARGET_DIR", "npm_config_cache", "PIP_CACHE_DIR"} {
		if dir := getenv(variable); filepath.IsAbs(dir) {
			p.Caches = append(p.Caches, workspace.RealPath(dir))
		}
	}
	if dir := getenv("XDG_CACHE_HOME"); filepath.IsAbs(dir) {
		p.Private = append(p.Private, workspace.RealPath(dir))
		for _, name := range caches {
			if tool, ok := strings.CutPrefix(name, ".cache/"); ok {
				p.Caches = append(p.Caches, filepath.Join(workspace.RealPath(dir), tool))
			}
		}
	}
	for _, name := range view.OpenFiles() {
		if document := view.Buffer(name); document.Unsaved() {
			p.Unsaved[document.Key] = document.Text
		}
	}
	return p, p.protect(view)
}

// ReadOnly is the policy with nothing left to write but the temporary folders.
func (p Policy) ReadOnly() Policy {
	p.Readable = slices.Concat(p.Readable, p.Writable, p.Caches)
	p.Writable, p.Caches = nil, nil
	return p
}

// protect finds what a command must not read or change inside the workspace. What git ignores
// stays in sight, since builds need it.
func (p *Policy) protect(view *workspace.View) error {
	var seen atomic.Int64
	for entries := range workspace.Descend(".", func(dir string) (guarded []workspace.Entry, folders []string) {
		entries, _ := view.Entries(dir) // what cannot be listed here cannot be by the command either
		installed := dir != "." && slices.ContainsFunc(entries, func(e workspace.Entry) bool { return e.Name() == "pyvenv.cfg" })
		if installed || seen.Add(int64(len(entries))) > maxEntries {
			return nil, nil
		}
		for _, entry := range entries {
			if slices.Contains(frozenNames, entry.Name()) || entry.Confidential() {
				guarded = append(guarded, entry)
			} else if entry.IsDir() && entry.Name() != "node_modules" && entry.Name() != "site-packages" {
				folders = append(folders, entry.Path)
			}
		}
		return guarded, folders
	}) {
		for _, entry := range entries {
			if entry.Name() == ".git" {
				p.worktrees = append(p.worktrees, filepath.Dir(view.Abs(entry.Path)))
			}
			if path := workspace.RealPath(view.Abs(entry.Path)); slices.Contains(frozenNames, entry.Name()) {
				p.Frozen = append(p.Frozen, path)
			} else {
				p.Hidden = append(p.Hidden, path)
			}
		}
	}
	if seen.Load() > maxEntries {
		return errors.New("the workspace has too many files to keep its secrets from a command")
	}
	return nil
}

// Scrub drops the variables that hold secrets, or lead to the user's session.
func Scrub(environment []string, mask func(string) string) []string {
	return slices.DeleteFunc(slices.Clone(environment), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		for part := range strings.FieldsSeq("KEY TOKEN SECRET PASS CREDENTIAL AUTH_ COOKIE SESSION AISERVE_ NVIM TMUX VSCODE_ DISPLAY") {
			if strings.Contains(name+"_", part) {
				return true
			}
		}
		return mask(variable) != variable
	})
}
