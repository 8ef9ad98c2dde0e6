package sandbox

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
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
	Unsaved  map[string]string // files that appear with other text

	view      *workspace.View
	home      string
	worktrees []string // the folders in the workspace that hold a .git, outermost first
}

// temporaryFolders are private to a conversation, where the system can mount.
var temporaryFolders = []string{"/tmp", "/var/tmp", "/dev/shm"}

// frozenNames hold what would later run outside the sandbox, or would loosen it.
var frozenNames = []string{".git", ".husky", ".githooks", settingsFolder, ".aiserveignore"}

// packageFolders hold other people's packages, whose certificates and sample keys a command needs.
// A folder that is merely generated may hold the user's secrets, so it is searched.
var packageFolders = []string{"node_modules", "site-packages"}

// maxEntries bounds the search for secrets. A workspace with more is refused, not half protected.
const maxEntries = 1_000_000

// PolicyFor confines a command to a workspace. private lists aiserve's own folders.
func PolicyFor(view *workspace.View, home string, getenv func(string) string, private ...string) (Policy, error) {
	if view.Root == "" || view.HoldsHome() {
		return Policy{}, errors.New("commands run only in a project's folder, and this workspace has none or is the home folder")
	}
	home = workspace.RealPath(home)
	p := Policy{
		Root: view.Root, Covered: []string{home}, Writable: []string{view.Root},
		Hidden: []string{"/etc/shadow", "/etc/ssh", "/etc/ssl/private"}, Unsaved: map[string]string{}, view: view, home: home,
	}
	p.addToolchains(getenv)
	for _, dir := range private {
		p.Hidden = append(p.Hidden, workspace.RealPath(dir))
	}
	for _, name := range view.OpenFiles() {
		if document := view.Buffer(name); document.Unsaved() {
			p.Unsaved[document.Key], _ = view.MergedText(document) // In a conflict, the user's text wins.
		}
	}
	err := p.protect(view)
	return p, err
}

// Allow adds the paths that the user's settings name, which are absolute or start with "~/".
// What is hidden or frozen inside them stays so.
func (p *Policy) Allow(readable, writable []string) error {
	for i, path := range slices.Concat(readable, writable) {
		path = expandHome(p.home, path)
		switch {
		case within(workspace.RealPath(path), p.home):
			return fmt.Errorf("the sandbox cannot be opened to %s, which holds the whole home folder: name the folders that are needed", path)
		case i < len(readable):
			p.Readable = append(p.Readable, path)
		default:
			p.Writable = append(p.Writable, path)
		}
	}
	return nil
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
			} else if entry.IsDir() && !slices.Contains(packageFolders, entry.Name()) {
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
