package faults

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// startsJob has the model start a job that runs a line and then stays. Its command line names the site.
func (s *site) startsJob(line string) modeltest.Script {
	return modeltest.Call("run", fmt.Sprintf(`{"background":true,"timeout":1,"command":%q}`, line+"; sleep "+s.jobMark()))
}

// jobMark is a number of seconds that only this site uses.
func (s *site) jobMark() string { return fmt.Sprint("600.", crc32.ChecksumIEEE([]byte(s.Root))) }

// jobProcesses counts the processes of the site's jobs. It is 0 except on Linux.
func (s *site) jobProcesses() (count int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.Contains(string(line), s.jobMark()) {
			count++
		}
	}
	return count
}

func TestAKillEndsAJobAndItsDamageCanBeUndone(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the processes are counted in /proc")
	}
	s := newSite(t)
	cart := s.Read("cart.go")
	s.model.Then(s.startsJob("until test -e go.sum; do sleep 0.02; done; echo spoilt > cart.go"))
	p := s.start()
	p.ask("", "Start it.")
	Contains(t, s.model.Last().Body, "): running.")
	s.Write("go.sum", "mine\n")
	Eventually(t, "the job's write", func() bool { return s.holds("cart.go", "spoilt\n") })
	Equal(t, s.jobProcesses() > 0, true)
	p.kill()
	Eventually(t, "the job's end", func() bool { return s.jobProcesses() == 0 })

	s.start().ask("", "/jobs undo cart.go")
	Equal(t, []string{s.Read("cart.go"), s.Read("go.sum")}, []string{cart, "mine\n"})
}
