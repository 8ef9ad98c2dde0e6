package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// nonBlockingReader matches the common programs that open a tree's files with O_NONBLOCK.
var nonBlockingReader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b([efr]?grep|g?tar)\b`) })

// eagerRoots holds the workspaces in which a command has failed to open a lazy file.
var eagerRoots sync.Map

// masksEagerly reports whether the masks are filled before the command starts. A program that opens
// a lazy file with O_NONBLOCK gets an error instead of waiting, so only costly masks are lazy.
func masksEagerly(j *invocation, repos []*repository) bool {
	// Costs are in bytes of an index, of which git reads about 50 KB in a millisecond.
	const costOfStartingGit, unnoticedCost = 512 << 10, 3 << 20
	var cost int64
	for _, repo := range repos {
		for _, tree := range repo.worktrees {
			cost += costOfStartingGit
			if info, err := os.Stat(filepath.Join(tree.gitDir, "index")); err == nil {
				cost += info.Size()
			}
		}
	}
	_, failedBefore := eagerRoots.Load(j.Policy.Root)
	return cost <= unnoticedCost || failedBefore || nonBlockingReader().MatchString(j.Line)
}

// reportRefusedOpen makes the workspace's later commands work, if this one could not open a lazy file.
func reportRefusedOpen(j *invocation, result *Result) {
	for line := range strings.Lines(result.Output) {
		if strings.Contains(line, "temporarily unavailable") && namesFile(line, ".git") {
			eagerRoots.Store(j.Policy.Root, true)
			result.Notes = append(result.Notes, "The sandbox had not yet prepared some files in .git. They will be ready if the command is run again.")
			return
		}
	}
}
