package workspace

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// blobTimeout is long, because the alternative to git's answer is to copy every file.
const blobTimeout = time.Minute

// Blob is a file's content in git's objects.
type Blob struct {
	ID   string
	Size int64
}

// CommittedBlobs returns the last commit, and its blobs for the files that have not changed since,
// by their paths from the root. It leaves out files that go through a filter. It applies no privacy
// rules, and returns nothing if git fails.
func (v *View) CommittedBlobs(ctx context.Context) (commit string, blobs map[string]Blob) {
	call, drivers, err := gitCall{dir: v.Root, limit: maxIndexListing, timeout: blobTimeout}.withoutFilters(ctx)
	if err == nil {
		commit, err = call.run(ctx, "rev-parse", "--verify", "HEAD^{commit}")
	}
	if err != nil {
		return "", nil
	}
	commit = strings.TrimSpace(commit)
	commands := [][]string{
		{"ls-tree", "-r", "-z", "--long", commit},
		{"diff-index", "-z", "--name-only", "--relative", "--no-renames", "--ignore-submodules", commit, "--"},
		{"ls-files", "-z", "-v"},
	}
	outputs, failures := make([]string, len(commands)), make([]error, len(commands))
	var running sync.WaitGroup
	for i, arguments := range commands {
		running.Go(func() { outputs[i], failures[i] = call.run(ctx, arguments...) })
	}
	running.Wait()
	if errors.Join(failures...) != nil {
		return "", nil
	}
	blobs = parseTree(outputs[0])
	for _, name := range records(outputs[1]) {
		delete(blobs, name)
	}
	for _, line := range records(outputs[2]) {
		if tag, name, _ := strings.Cut(line, " "); tag != "H" { // Git has been told not to look at this file.
			delete(blobs, name)
		}
	}
	if len(drivers) > 0 {
		filters, err := (&repository{dir: v.Root}).filtersOf(ctx, slices.Collect(maps.Keys(blobs)), drivers)
		if err != nil {
			return "", nil
		}
		maps.DeleteFunc(blobs, func(name string, _ Blob) bool { return filters[name] != "" })
	}
	return commit, blobs
}

func parseTree(listing string) map[string]Blob {
	lines := records(listing)
	blobs := make(map[string]Blob, len(lines))
	for _, line := range lines {
		details, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(details); len(fields) == 4 && fields[1] == "blob" {
			if size, err := strconv.ParseInt(fields[3], 10, 64); err == nil {
				blobs[name] = Blob{ID: fields[2], Size: size}
			}
		}
	}
	return blobs
}

// HasCommits reports whether the root's repository has all of these commits.
func (v *View) HasCommits(ctx context.Context, commits []string) bool {
	if len(commits) == 0 {
		return true
	}
	found, err := gitCall{dir: v.Root, stdin: strings.Join(commits, "\n") + "\n"}.run(ctx, "cat-file", "--batch-check")
	return err == nil && strings.Count(found, " commit ") == len(commits)
}

// ReadBlobs returns the contents of the blobs that git has, by ID. It applies no privacy rules.
func (v *View) ReadBlobs(ctx context.Context, ids []string) map[string]string {
	if len(ids) == 0 {
		return nil
	}
	call := gitCall{dir: v.Root, stdin: strings.Join(ids, "\n") + "\n", limit: math.MaxInt32, timeout: blobTimeout, env: []string{"GIT_NO_REPLACE_OBJECTS=1"}}
	output, _ := call.run(ctx, "cat-file", "--batch") // After a failure, no blob is found.
	blobs := map[string]string{}
	for output != "" {
		var header string
		header, output, _ = strings.Cut(output, "\n")
		fields := strings.Fields(header)
		if len(fields) != 3 {
			continue // The object is missing.
		}
		size, err := strconv.Atoi(fields[2])
		if err != nil || size >= len(output) {
			break
		}
		blobs[fields[0]], output = output[:size], output[size+1:]
	}
	return blobs
}
