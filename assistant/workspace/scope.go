package workspace

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// Staged is the scope of what the next commit would hold.
const Staged = "staged"

// sidesOf turns a scope into arguments of git diff. Each side becomes a commit's id first: a name
// such as HEAD:folder would give paths that the privacy rules do not know.
func (c gitCall) sidesOf(ctx context.Context, scope string) (sides []string, onDisk bool, err error) {
	if scope == Staged {
		return []string{"--cached"}, false, nil
	}
	if commit, single := strings.CutSuffix(scope, "^!"); single {
		sides, err = c.sidesOfCommit(ctx, commit)
		return sides, false, err
	}
	from, to, ranged := strings.Cut(scope, "..")
	from, err = c.commitID(ctx, cmp.Or(from, "HEAD"))
	switch {
	case scope == "" && err != nil: // there is no commit yet
		empty, err := c.emptyTree(ctx)
		return []string{empty}, true, err
	case err != nil:
		return nil, false, err
	case scope == "":
		return []string{from}, true, nil
	case !ranged:
		return []string{"--merge-base", from}, true, nil
	}
	to, branched := strings.CutPrefix(to, ".")
	to, err = c.commitID(ctx, cmp.Or(to, "HEAD"))
	if branched {
		return []string{"--merge-base", from, to}, false, err
	}
	return []string{from, to}, false, err
}

// sidesOfCommit compares a commit with its first parent, or a first commit with nothing.
func (c gitCall) sidesOfCommit(ctx context.Context, name string) ([]string, error) {
	id, err := c.commitID(ctx, name)
	if err != nil {
		return nil, err
	}
	// The object itself is read, since the oldest commit of a shallow clone passes for a first one.
	object, err := c.run(ctx, "cat-file", "commit", id)
	if err != nil {
		return nil, err
	}
	if header, _, _ := strings.Cut(object, "\n\n"); !strings.Contains(header, "\nparent ") {
		empty, err := c.emptyTree(ctx)
		return []string{empty, id}, err
	}
	parent, err := c.commitID(ctx, id+"^")
	if err != nil {
		return nil, fmt.Errorf("the parent of %.80q is not in this clone: fetch it with git fetch --deepen=1", name)
	}
	return []string{parent, id}, nil
}

// emptyTree asks for the id, since it depends on the repository's hash function.
func (c gitCall) emptyTree(ctx context.Context) (string, error) {
	id, err := c.run(ctx, "hash-object", "-t", "tree", "--stdin")
	return strings.TrimSpace(id), err
}

func (c gitCall) commitID(ctx context.Context, name string) (string, error) {
	id, err := c.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil || strings.Contains(name, ":") || strings.HasPrefix(id, "^") {
		return "", fmt.Errorf("git knows no commit %.80q", name)
	}
	return strings.TrimSpace(id), nil
}
