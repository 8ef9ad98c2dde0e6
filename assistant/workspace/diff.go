package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Diff is the files that differ between two states of the repository. Each list but Files
// names something that the diff leaves out.
type Diff struct {
	Files     []FileDiff
	Withheld  []string // for the user alone: files that must not be sent, or lie outside the root
	Unchecked []string // files that were written to, and that only a git filter could compare
	Unsaved   []string // buffers whose edits are not on disk yet
	Stamp     string   // differs if the staged or committed files do
}

// FileDiff is one file that may be read, on both sides.
type FileDiff struct {
	Path, OldPath string
	Added, Gone   bool
	OldMode, Mode string // git's, such as 100644; "" for a file that is new to git

	call          gitCall // reaches the repository that holds it
	before, after string  // git's ids. With no id after, the file on disk is meant
	unhashed      bool    // the file on disk was written after git last read it
	opaque        error   // why its texts cannot be compared
}

// Git's modes for what is not a regular file.
const linkMode, submoduleMode = "120000", "160000"

var errTooManyChanges = errors.New("too many files have changed")

// Diff lists what has changed in a scope: "" for all since the last commit, Staged, A..B, A...B,
// A^! for one commit, or A for all since the work tree branched from it. A scope that ends at
// the work tree includes what is uncommitted in submodules.
func (v *View) Diff(ctx context.Context, scope string) (Diff, error) {
	r := v.repository()
	if r == nil {
		return Diff{}, errNoRepository
	}
	diff, onDisk, err := v.diffOf(ctx, r, scope)
	if onDisk {
		diff.Unsaved = slices.DeleteFunc(v.OpenFiles(), func(name string) bool { return !v.Buffer(name).Unsaved() })
	}
	return diff, err
}

func (v *View) diffOf(ctx context.Context, r *repository, scope string) (diff Diff, onDisk bool, err error) {
	call, drivers, err := r.call().withoutFilters(ctx)
	if err != nil {
		return diff, false, err
	}
	sides, onDisk, err := call.sidesOf(ctx, scope)
	if err != nil {
		return diff, false, err
	}
	var untracked, submodules []string
	var untrackedErr, submodulesErr error
	var listing sync.WaitGroup
	if onDisk { // each of these takes about as long as the diff
		listing.Go(func() { untracked, untrackedErr = r.untracked(ctx) })
		listing.Go(func() { submodules, submodulesErr = r.submodules(ctx) })
	}
	// Git would look into a dirty submodule with that submodule's filters on.
	options := []string{"diff", "--raw", "-z", "--no-abbrev", "--no-relative", "--find-renames", "--ignore-submodules=dirty"}
	diff.Stamp, err = call.run(ctx, slices.Concat(options, sides, []string{"--"})...)
	listing.Wait()
	if err := cmp.Or(err, untrackedErr, submodulesErr); err != nil {
		return diff, onDisk, err
	}
	if err := v.addRaw(&diff, r, onDisk); err != nil || !onDisk {
		return diff, onDisk, err
	}
	v.addUntracked(&diff, untracked)
	if err := v.setFilteredAside(ctx, &diff, r, drivers); err != nil {
		return diff, onDisk, err
	}
	v.addSubmodules(ctx, &diff, r, submodules)
	return diff, onDisk, ctx.Err()
}

// addRaw adds the files in diff.Stamp, which is the output of git diff --raw.
func (v *View) addRaw(diff *Diff, r *repository, onDisk bool) error {
	if len(diff.Stamp) >= maxGitOutput {
		return errTooManyChanges
	}
	for fields := records(diff.Stamp); len(fields) > 1; {
		var status string
		file := FileDiff{call: r.call()}
		if _, err := fmt.Sscanf(fields[0], ":%s %s %s %s %s", &file.OldMode, &file.Mode, &file.before, &file.after, &status); err != nil {
			return fmt.Errorf("git's list of changes cannot be read: %w", err)
		}
		names := fields[1:2]
		if status[0] == 'R' {
			names = fields[1:3]
		}
		fields = fields[1+len(names):]
		var wasInside, inside bool
		file.OldPath, wasInside = r.nameOf(names[0])
		file.Path, inside = r.nameOf(names[len(names)-1])
		if !wasInside || !inside || v.withheldChange(file) {
			diff.Withheld = append(diff.Withheld, file.Path)
			continue
		}
		file.Added, file.Gone = status == "A", status == "D"
		if file.hasMode(submoduleMode) {
			file.opaque = errors.New("it is a submodule at another commit, and the commits between are not read")
		} else if file.hasMode(linkMode) {
			file.opaque = errors.New("it is a link")
		}
		if onDisk {
			file.unhashed = strings.Trim(file.after, "0") == ""
			file.after = ""
		}
		diff.Files = append(diff.Files, file)
	}
	return nil
}

func (f FileDiff) hasMode(mode string) bool { return f.OldMode == mode || f.Mode == mode }

// withheldChange checks both names of a file. Git's patterns do not count for the old name of a
// file that is still tracked under a new one.
func (v *View) withheldChange(file FileDiff) bool {
	isFolder := file.hasMode(submoduleMode)
	return v.Confidential(file.OldPath, isFolder) || v.Withheld(file.Path, isFolder) != nil
}

func (v *View) addUntracked(diff *Diff, names []string) {
	listed := map[string]bool{}
	for _, file := range diff.Files {
		listed[file.Path] = true
	}
	for _, name := range diff.Withheld {
		listed[name] = true
	}
	for _, name := range names {
		name, isRepository := strings.CutSuffix(name, "/")
		file := FileDiff{Path: name, OldPath: name, Added: true}
		if isRepository {
			file.opaque = errors.New("it is a repository of its own")
		}
		switch {
		case listed[name]:
		case v.Withheld(name, isRepository) != nil:
			diff.Withheld = append(diff.Withheld, name)
		default:
			diff.Files = append(diff.Files, file)
		}
	}
}

// addSubmodules adds what is uncommitted in each submodule that is checked out.
func (v *View) addSubmodules(ctx context.Context, diff *Diff, outer *repository, names []string) {
	for _, name := range names {
		r := v.nestedRepository(name, outer)
		if r == nil || RealPath(r.top) != r.top { // a link could lead back here
			continue
		}
		inner, _, err := v.diffOf(ctx, r, "")
		if err != nil {
			inner = Diff{Files: []FileDiff{{Path: name, OldPath: name, opaque: fmt.Errorf("it is a submodule that cannot be checked: %w", err)}}}
		}
		diff.Files = append(diff.Files, inner.Files...)
		diff.Withheld = append(diff.Withheld, inner.Withheld...)
		diff.Unchecked = append(diff.Unchecked, inner.Unchecked...)
	}
}
