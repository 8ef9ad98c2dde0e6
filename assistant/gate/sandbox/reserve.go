package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// reserved counts the running commands that rely on each settings folder that reserve made.
var reserved = struct {
	sync.Mutex
	users map[string]int
}{users: map[string]int{}}

// reserve makes the workspace's settings folder if there is none, since only what exists can
// be frozen. It returns the function that takes it away again.
func (p *Policy) reserve() (release func()) {
	dir := filepath.Join(p.Root, ".aiserve")
	reserved.Lock()
	defer reserved.Unlock()
	if reserved.users[dir] == 0 && (!slices.Contains(p.Writable, p.Root) || os.Mkdir(dir, 0o755) != nil) {
		return func() {}
	}
	reserved.users[dir]++
	p.Frozen = append(slices.Clip(p.Frozen), dir)
	return func() {
		reserved.Lock()
		defer reserved.Unlock()
		reserved.users[dir]--
		if reserved.users[dir] == 0 {
			delete(reserved.users, dir)
			_ = os.Remove(dir) // stays if the user has put something in it meanwhile
		}
	}
}
