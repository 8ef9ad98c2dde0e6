package sandbox

import (
	"bufio"
	"context"
	"io"
	"slices"
	"strings"
	"sync"
)

// history knows every version of every file in a repository. It does not depend on the privacy
// rules, so it lasts for the process, and later commands read only the commits that are new.
type history struct {
	mu    sync.Mutex
	tips  []string            // commits whose ancestors have all been read
	blobs map[string][]string // by path
}

var histories sync.Map // from a repository's folder to its *history

// readHistory starts to bring a repository's history up to date. It returns a function that waits for that, and hands
// the history to use. If ctx ends first, the reading goes on, so that a history too long for one command is ready for a later one.
func readHistory(ctx context.Context, repo *repository) func(use func(blobs map[string][]string)) error {
	known, _ := histories.LoadOrStore(repo.dir, &history{blobs: map[string][]string{}})
	h := known.(*history)
	done := make(chan error, 1)
	go func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		var err error
		for _, tree := range repo.worktrees {
			if err == nil {
				err = h.update(context.WithoutCancel(ctx), tree.gitDir)
			}
		}
		done <- err
	}()
	return func(use func(blobs map[string][]string)) error {
		select {
		case err := <-done:
			if err == nil {
				h.mu.Lock()
				defer h.mu.Unlock()
				use(h.blobs)
			}
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (h *history) update(ctx context.Context, gitDir string) error {
	var exclusions strings.Builder
	for _, tip := range h.tips {
		exclusions.WriteString("^" + tip + "\n")
	}
	// The reflogs hold the older stashes, and commits that were amended or reset.
	listing, err := gitOutput(gitCommand(ctx, gitDir, "rev-list", "--parents", "--ignore-missing", "--all", "--reflog", "--stdin",
		"FETCH_HEAD", "ORIG_HEAD", "MERGE_HEAD", "--"), exclusions.String())
	if err != nil || listing == "" {
		return err
	}
	// Of a merge, -c lists the files that differ from every parent, which are all that it adds.
	command := gitCommand(ctx, gitDir, "diff-tree", "--stdin", "-r", "-c", "--root", "--raw", "--no-abbrev", "--no-renames", "--no-commit-id", "-z")
	command.Stdin = strings.NewReader(listing)
	changes, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	h.addChanges(changes)
	if err := command.Wait(); err != nil {
		return gitFailure(err)
	}
	h.addTips(listing)
	return nil
}

// addChanges reads pairs of records such as ":100644 100644 OLD NEW M" and a path. A merge has
// a mode and a blob for each parent before its own.
func (h *history) addChanges(changes io.Reader) {
	reader := bufio.NewReader(changes)
	for {
		record, _ := reader.ReadString(0)
		path, err := reader.ReadString(0)
		if err != nil {
			return
		}
		fields := strings.Fields(record)
		if len(fields) < 2 {
			continue
		}
		mode, blob := fields[len(fields)/2-1], fields[len(fields)-2]
		if isFileMode(mode) {
			path = strings.TrimSuffix(path, "\x00")
			h.blobs[path] = append(h.blobs[path], strings.Clone(blob))
		}
	}
}

// addTips takes lines of a commit and its parents, and keeps the commits that have no child.
func (h *history) addTips(listing string) {
	hasChild := map[string]bool{}
	for line := range strings.Lines(listing) {
		commits := strings.Fields(line)
		if len(commits) == 0 {
			continue
		}
		h.tips = append(h.tips, commits[0])
		for _, parent := range commits[1:] {
			hasChild[parent] = true
		}
	}
	h.tips = slices.DeleteFunc(h.tips, func(commit string) bool { return hasChild[commit] })
	for i, tip := range h.tips {
		h.tips[i] = strings.Clone(tip) // lets go of the listing
	}
}

// isFileMode tells a file from a link, a submodule and a deletion.
func isFileMode(mode string) bool { return strings.HasPrefix(mode, "100") }
