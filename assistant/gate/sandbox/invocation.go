package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aiserve/assistant/support/fsutil"
	"aiserve/assistant/workspace"
)

// invocation is one run of a command, with what was set up for it.
type invocation struct {
	Command
	temp      string // holds what the sandbox is made of, out of the command's reach
	start     time.Time
	throwaway bool            // the scratch folder is deleted when the command ends
	reserved  bool            // the workspace's settings folder exists only so that it can be frozen
	reporters []func(*Result) // add to the result once the command has ended
	cleanups  []func()
}

func newInvocation(c Command) (*invocation, error) {
	temp, err := os.MkdirTemp("", "aiserve-run-")
	if err != nil {
		return nil, err
	}
	j := &invocation{Command: c, temp: workspace.RealPath(temp), throwaway: c.Scratch == "" || len(c.Files) > 0}
	j.Env = slices.Clone(c.Env)
	if j.Network {
		j.Loopback = nil
	}
	if j.Background {
		j.Policy.Unsaved = nil // It would see this moment's text for good.
	}
	if j.throwaway {
		j.Scratch = filepath.Join(j.temp, "scratch")
	}
	j.Scratch = workspace.RealPath(j.Scratch)
	// Files are stamped by a coarser clock than time.Now, so the start is read from a file too.
	info, err := os.Stat(temp)
	if err == nil {
		j.start = info.ModTime()
		err = os.MkdirAll(j.scratchFor("/tmp"), 0o700)
	}
	for name, content := range c.Files {
		err = cmp.Or(err, os.WriteFile(filepath.Join(j.scratchFor("/tmp"), name), content, 0o700))
	}
	if err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

func (j *invocation) close() {
	for _, cleanup := range slices.Backward(j.cleanups) {
		cleanup()
	}
	_ = fsutil.RemoveAll(j.temp) // what is left lies in the system's temporary folder
}

// scratchFor returns the folder that takes the place of dir. No such folder lies inside another,
// so a command cannot swap one for a link.
func (j *invocation) scratchFor(dir string) string {
	if name, inside := workspace.Relative(j.Policy.home, dir); inside {
		dir = "home/" + name
	}
	return filepath.Join(j.Scratch, strings.ReplaceAll(strings.TrimPrefix(dir, "/"), "/", "-"))
}

func (j *invocation) setenv(name, value string) { j.Env = append(j.Env, name+"="+value) }
