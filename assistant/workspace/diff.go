package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// Staged is the scope of what the next commit would hold.
const Staged = "staged"

// Diff is the files that differ between two states of the repository.
type Diff struct {
	Files    []FileDiff
	Withheld []string // for the user alone: files that must not be sent, or lie outside the root
	Stamp    string   // differs if the staged or committed files do
}

// FileDiff is one file that may be read, on both sides.
type FileDiff struct {
	Path, OldPath string
	Added, Gone   bool

	before, after string // git's ids. With no id after, the file on disk is meant
	special       bool   // a link or a submodule
}

// Diff lists what has changed in a scope: "" for all since the last commit, Staged, A..B, A...B,
// A^! for one commit, or A for all since the work tree branched from it.
func (v *View) Diff(ctx context.Context, scope string) (diff Diff, err error) {
	if v.gitDir() == "" {
		return diff, errNoRepository
	}
	sides, onDisk, err := v.sidesOf(ctx, scope)
	if err != nil {
		return diff, err
	}
	untracked := sync.OnceValues(func() ([]string, error) { return v.untracked(ctx) })
	if onDisk {
		go func() { _, _ = untracked() }() // it takes as long as the diff
	}
	diff.Stamp, err = v.git(ctx, slices.Concat([]string{"diff", "--raw", "-z", "--no-abbrev", "--no-relative", "--find-renames", "--ignore-submodules=dirty"}, sides, []string{"--"})...)
	if err != nil {
		return diff, err
	} else if len(diff.Stamp) >= maxGitOutput {
		return diff, errors.New("too many files have changed")
	}
	above := v.rulesIn(".").above
	for fields := strings.Split(diff.Stamp, "\x00"); len(fields) > 2; {
		var oldMode, newMode, status string
		var file FileDiff
		if _, err := fmt.Sscanf(fields[0], ":%s %s %s %s %s", &oldMode, &newMode, &file.before, &file.after, &status); err != nil {
			return diff, fmt.Errorf("git's list of changes cannot be read: %w", err)
		}
		names := fields[1:2]
		if status[0] == 'R' {
			names = fields[1:3]
		}
		fields = fields[1+len(names):]
		file.OldPath, file.Path = strings.TrimPrefix(names[0], above), strings.TrimPrefix(names[len(names)-1], above)
		file.Added, file.Gone = status == "A", status == "D"
		file.special = slices.ContainsFunc([]string{oldMode, newMode}, func(mode string) bool { return mode == "120000" || mode == "160000" })
		if onDisk {
			file.after = ""
		}
		if slices.ContainsFunc(names, func(name string) bool {
			own, inside := strings.CutPrefix(name, above)
			return !inside || v.Withheld(own, false) != nil
		}) {
			diff.Withheld = append(diff.Withheld, file.Path)
		} else {
			diff.Files = append(diff.Files, file)
		}
	}
	if onDisk {
		var names []string
		names, err = untracked()
		diff.addNew(names)
	}
	return diff, err
}

func (d *Diff) addNew(names []string) {
	listed := map[string]bool{}
	for _, file := range d.Files {
		listed[file.Path] = true
	}
	for _, name := range names {
		if !listed[name] {
			d.Files = append(d.Files, FileDiff{Path: name, OldPath: name, Added: true})
		}
	}
}

// sidesOf turns a scope into arguments of git diff. Each side becomes a commit's id first: a name
// such as HEAD:folder would give paths that the privacy rules do not know.
func (v *View) sidesOf(ctx context.Context, scope string) (sides []string, onDisk bool, err error) {
	if commit, single := strings.CutSuffix(scope, "^!"); single {
		scope = commit + "^.." + commit
	}
	from, to, ranged := strings.Cut(scope, "..")
	to, branched := strings.CutPrefix(to, ".")
	if scope == Staged {
		return []string{"--cached"}, false, nil
	} else if from, err = v.commitID(ctx, cmp.Or(from, "HEAD")); err != nil && scope == "" { // there is no commit yet
		return []string{"--cached"}, true, nil
	} else if err != nil {
		return nil, false, err
	} else if scope == "" {
		return []string{from}, true, nil
	} else if !ranged {
		return []string{"--merge-base", from}, true, nil
	}
	if to, err = v.commitID(ctx, cmp.Or(to, "HEAD")); branched {
		return []string{"--merge-base", from, to}, false, err
	}
	return []string{from, to}, false, err
}

func (v *View) commitID(ctx context.Context, name string) (string, error) {
	id, err := v.runGit(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if id = strings.TrimSpace(id); err != nil || strings.Contains(name, ":") || strings.HasPrefix(id, "^") {
		return "", fmt.Errorf("git knows no commit %.80q", name)
	}
	return id, nil
}

// Texts reads both sides of a file.
func (v *View) Texts(ctx context.Context, file FileDiff) (before, after string, err error) {
	if file.special {
		return "", "", errors.New("it is a link or a submodule")
	}
	if !file.Added {
		before, err = v.blob(ctx, file.before)
	}
	switch {
	case err != nil || file.Gone:
	case file.after != "":
		after, err = v.blob(ctx, file.after)
	default:
		if _, err = v.Resolve(file.Path, false); err == nil {
			after, err = ReadText(v.Abs(file.Path))
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	return before, after, err
}

func (v *View) blob(ctx context.Context, id string) (string, error) {
	raw, err := v.runGit(ctx, nil, "cat-file", "blob", id)
	if err != nil {
		return "", err
	} else if len(raw) >= maxGitOutput {
		return "", fmt.Errorf("it is larger than %d MB", maxGitOutput>>20)
	}
	return asText(raw)
}
