package sandbox

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/workspace"
)

// emptyBlobs are the names of the empty file under SHA-1 and SHA-256.
var emptyBlobs = []string{"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"}

// withheldInGit is what git must not show of one repository.
type withheldInGit struct {
	blobs   []string
	skipped map[worktree][]string // tracked paths whose real files a command does not see
}

// withheldIn finds every version of every withheld file in a repository.
func (p Policy) withheldIn(ctx context.Context, repo *repository, visible func(path string) bool) (withheldInGit, error) {
	found := withheldInGit{skipped: map[worktree][]string{}}
	withHistory := readHistory(ctx, repo)
	secret := map[string]bool{}
	tracked := map[string]bool{}  // readable paths in an index
	readable := map[string]bool{} // their blobs
	var rules []func(path string) bool
	for _, tree := range repo.worktrees {
		entries, err := readIndex(ctx, tree)
		if err != nil {
			return found, err
		}
		confidential, inSight := p.rulesFor(tree), visible(tree.top)
		rules = append(rules, confidential)
		for _, entry := range entries {
			withheld := confidential(entry.path)
			if withheld && isFileMode(entry.mode) {
				secret[entry.blob] = true
			} else if !withheld {
				tracked[entry.path], readable[entry.blob] = true, true
			}
			if !entry.conflicted && (withheld || !inSight && !within(p.Root, filepath.Join(tree.top, entry.path))) {
				found.skipped[tree] = append(found.skipped[tree], entry.path)
			}
		}
	}
	// Content that a readable file has now is no secret, and git must be able to restore that file.
	isSecret := func(blob string) bool { return secret[blob] && !readable[blob] && !slices.Contains(emptyBlobs, blob) }
	err := withHistory(func(versions map[string][]string) {
		// A former path that once held a secret blob is an earlier name of a withheld file.
		former := map[string][]string{}
		for path, blobs := range versions {
			if !tracked[path] {
				former[path] = blobs
			}
		}
		withholdPaths(former, secret, func(path string) bool {
			return slices.ContainsFunc(rules, func(confidential func(string) bool) bool { return confidential(path) })
		})
		for withholdPaths(former, secret, func(path string) bool { return slices.ContainsFunc(former[path], isSecret) }) {
			continue
		}
	})
	if err != nil {
		return found, err
	}
	found.blobs = slices.DeleteFunc(slices.Sorted(maps.Keys(secret)), func(blob string) bool { return !isSecret(blob) })
	return found, nil
}

// withholdPaths moves the versions of the paths that match into secret, and reports whether any did.
func withholdPaths(versions map[string][]string, secret map[string]bool, matches func(path string) bool) (matched bool) {
	for path, blobs := range versions {
		if !matches(path) {
			continue
		}
		for _, blob := range blobs {
			secret[blob] = true
		}
		delete(versions, path)
		matched = true
	}
	return matched
}

// rulesFor returns the privacy rules for paths from the top of a work tree. Outside the root,
// the work tree's own rules apply.
func (p Policy) rulesFor(tree worktree) (confidential func(path string) bool) {
	if name, inside := workspace.Relative(p.Root, tree.top); inside {
		prefix := strings.TrimPrefix(name+"/", "./")
		return func(path string) bool { return p.view.Confidential(prefix+path, false) }
	}
	root, _ := workspace.Relative(tree.top, p.Root)
	outer := workspace.NewView(workspace.Editor{}, tree.top, p.home, nil)
	return func(path string) bool {
		if name, inside := strings.CutPrefix(path, root+"/"); inside {
			return p.view.Confidential(name, false)
		}
		return outer.Confidential(path, false)
	}
}
