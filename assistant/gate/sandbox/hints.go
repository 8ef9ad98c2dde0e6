package sandbox

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"aiserve/assistant/workspace"
)

var (
	refusedWrite = regexp.MustCompile(`(?i)read-only file system|resource busy|operation not permitted|\b(EROFS|EBUSY)\b`)
	noNetwork    = regexp.MustCompile(`(?i)network is unreachable|could(n't| not) resolve|name resolution|name or service not known|` +
		`nodename nor servname|no such host|dial udp|UnknownHost|EAI_AGAIN|ENOTFOUND|ENETUNREACH`)
	noServer = regexp.MustCompile(`(?i)connection refused|ECONNREFUSED|(failed to|couldn't) connect`)
)

// hints explains a failure that the confinement is likely to have caused, and gives the cure.
func hints(c Command, output string) (notes []string) {
	if refusals := refusedWrites(output); refusals != "" {
		notes = c.Policy.whyReadOnly(c.Line, refusals)
	} else if paths := c.Policy.outOfSight(output); len(paths) > 0 {
		notes = append(notes, fmt.Sprintf("The sandbox does not show %s. If the command needs that, the user can add it to the setting sandbox_readable.", listOf(paths)))
	}
	if !c.Typed && namesFile(refusedWrites(output), ".git") {
		notes = append(notes, "To commit, use the commit tool.")
	}
	if c.Policy.lacksOwnersRights(output) {
		notes = append(notes, "In the sandbox, root has no rights over other users' files, and this workspace is another user's. The user can run aiserve as its owner.")
	}
	cure := "it must ask for the network, which the user has to approve."
	if c.Typed {
		cure = "write /run --network before it."
	}
	switch {
	case c.Network:
	case noNetwork.MatchString(output):
		notes = append(notes, "The command had no network. If it needs one, "+cure)
	case noServer.MatchString(output):
		notes = append(notes, "If the command must reach a server outside the sandbox, even on this computer, "+cure)
	}
	return notes
}

// lacksOwnersRights reports whether a command was refused what root could do outside the sandbox, as in a container with a mounted project.
func (p Policy) lacksOwnersRights(output string) bool {
	return os.Geteuid() == 0 && strings.Contains(strings.ToLower(output), "permission denied") && !ownedByRoot(p.Root)
}

// partialHints is hints for a partial confinement, which refuses as a file's own permissions do.
func partialHints(output string) []string {
	if !strings.Contains(strings.ToLower(output), "permission denied") {
		return nil
	}
	return []string{"A command can write only in the workspace, the temporary folders and build caches, and cannot read the home folder. " +
		"If it needs another path, the user can add that to the setting sandbox_writable or sandbox_readable."}
}

// refusedWrites returns the lines of output that tell of a refused write.
func refusedWrites(output string) string {
	var refusals strings.Builder
	for line := range strings.Lines(output) {
		if refusedWrite.MatchString(line) {
			refusals.WriteString(line)
		}
	}
	return refusals.String()
}

// whyReadOnly explains the refused writes of a command line.
func (p Policy) whyReadOnly(line, refusals string) []string {
	notes := p.unsavedHints(line, refusals)
	switch guarded := p.refused(slices.Concat(p.Hidden, p.Frozen), line, refusals); {
	case namesFile(refusals, ".git"):
		return append(notes, "The sandbox keeps .git read-only, so a command cannot stage, commit or switch branches. The user can do that outside it.")
	case len(notes) > 0:
		return notes
	case len(guarded) > 0:
		return []string{fmt.Sprintf("The sandbox protects %s from commands. The user can change that outside it.", listOf(guarded))}
	}
	return []string{"The sandbox lets a command write only in the workspace, the temporary folders and build caches. " +
		"If it needs another folder, the user can add that to the setting sandbox_writable."}
}

// unsavedHints gives the cure if a write was refused because its file has unsaved changes.
func (p Policy) unsavedHints(line, refusals string) []string {
	if len(p.Unsaved) == 0 || refusals == "" {
		return nil
	}
	if unsaved := p.refused(slices.Sorted(maps.Keys(p.Unsaved)), line, refusals); len(unsaved) > 0 {
		return []string{fmt.Sprintf("A command cannot remove or replace %s, which has unsaved changes in the editor. Have the user save it, and run the command again.", listOf(unsaved))}
	}
	if isBusy(refusals) && len(p.refused(slices.Concat(p.Hidden, p.Frozen), line, refusals)) == 0 {
		return []string{"A command cannot remove or replace a file that has unsaved changes in the editor. Have the user save, and run the command again."}
	}
	return nil
}

// refused returns the names of those of the workspace's paths that the refusals are about.
func (p Policy) refused(paths []string, line, refusals string) (names []string) {
	if isBusy(refusals) { // a tool such as sed -i names only the draft that it could not rename
		refusals += "\n" + line
	}
	for _, path := range paths {
		if name, inside := workspace.Relative(p.Root, path); inside && namesFile(refusals, filepath.Base(path)) {
			names = append(names, name)
		}
	}
	return names
}

func isBusy(refusals string) bool { return strings.Contains(strings.ToLower(refusals), "busy") }

// namesFile reports whether text has name as a whole part of a path.
func namesFile(text, name string) bool {
	if !strings.Contains(text, name) {
		return false
	}
	whole, err := regexp.Compile(`(^|[^\w.-])` + regexp.QuoteMeta(name) + `($|[^\w.-])`) // a name need not be UTF-8
	return err == nil && whole.MatchString(text)
}

var absolutePath = regexp.MustCompile(`/[^\s'"‘’:,;()]+`)

// outOfSight lists the paths in output that exist, and that a command cannot see.
func (p Policy) outOfSight(output string) (paths []string) {
	shown := slices.Concat(p.Readable, p.Writable, p.Caches)
	covers := slices.Concat(p.Covered, p.Private)
	if runtime.GOOS == "linux" {
		covers = append(covers, temporaryFolders...)
	}
	for _, path := range absolutePath.FindAllString(output, -1) {
		path = filepath.Clean(path)
		holds := func(dir string) bool { return within(dir, path) }
		leadsTo := func(dir string) bool { return strings.HasPrefix(dir, path) } // a space may have cut the path short
		if slices.ContainsFunc(covers, holds) && !slices.ContainsFunc(shown, holds) && !slices.ContainsFunc(shown, leadsTo) && !slices.Contains(paths, path) && exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
