package faults

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

var everyPage = flag.Bool("every-page", false, "try each number of free pages on the small disk")

const pageSize = 4096

// onSmallDisk runs the test again under bubblewrap, with 4 MB for all its temporary folders. It
// reports whether this is that run.
func onSmallDisk(t *testing.T) bool {
	const variable = "FAULTS_SMALL_DISK"
	if os.Getenv(variable) != "" {
		return true
	} else if _, err := exec.LookPath("bwrap"); err != nil && (os.Getenv("CI") == "" || runtime.GOOS != "linux") {
		t.Skip("a small disk needs bubblewrap")
	}
	dir := t.TempDir()
	again := exec.Command("bwrap", "--dev-bind", "/", "/", "--size", fmt.Sprint(4<<20), "--tmpfs", dir, "--die-with-parent",
		os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", fmt.Sprint("-every-page=", *everyPage))
	again.Env = append(os.Environ(), variable+"=1", "TMPDIR="+dir, "GOTMPDIR="+dir, "GORACE=atexit_sleep_ms=0")
	output, err := again.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS") {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

// fill leaves so many pages of the small disk free, until free is called.
func (s *site) fill(left int) (free func()) {
	path := filepath.Join(s.Home, "filler")
	Contains(s.t, os.WriteFile(path, make([]byte, 8<<20), 0o600), syscall.ENOSPC.Error())
	info, err := os.Stat(path)
	OK(s.t, err)
	OK(s.t, os.Truncate(path, info.Size()-int64(left)*pageSize))
	return func() { OK(s.t, os.Remove(path)) }
}

const unsaved = "could not be saved"

func TestADiskThatIsFullFromTheStart(t *testing.T) {
	if !onSmallDisk(t) {
		return
	}
	for left, warned := 0, true; warned; left++ {
		if !*everyPage && left%11 != 0 {
			continue
		}
		passed := t.Run(fmt.Sprint(left, " pages free"), func(t *testing.T) {
			s := newSite(t)
			free, p := s.fill(left), s.start()
			first := p.ask("", "first")
			second := p.ask(first.Conversation, "second")
			Equal(t, first.Text+second.Text, "okok")
			Contains(t, s.model.Last().Prompt(), "first")
			warned = strings.Contains(p.told(), unsaved)
			if free(); warned {
				p.leave()
			} else {
				p.kill()
			}
			Equal(t, s.stored(first.Conversation), map[string]string{"first": "ok", "second": "ok"})
			checkDatabases(t, s)
		})
		if !passed || left == 0 && !warned {
			t.Fatal("stopped, with a warning:", warned)
		}
	}
}

func TestADiskThatFillsUp(t *testing.T) {
	if !onSmallDisk(t) {
		return
	}
	s := newSite(t)
	p := s.start()
	conversation := p.ask("", "first").Conversation
	before, free := s.Read("price.go"), s.fill(0)

	s.model.Then(modeltest.Call("edit", `{"edits":[{"path":"price.go","old":"> 10","new":"> 20"}]}`))
	Equal(t, p.ask(conversation, "second").Text, "ok")
	Contains(t, p.told(), unsaved, "disk is full", "usage could not be recorded")
	Contains(t, s.model.Last().Question(), "no space left")
	Equal(t, s.Read("price.go"), before)
	_, err := p.chat(object{"conversation": conversation, "text": "/fork"})
	Contains(t, err, "disk is full")

	s.model.Then(modeltest.Say("It reaches the editor."))
	OK(t, p.call("workspace/executeCommand", object{"command": "aiserve.ask", "arguments": []object{{"text": "and with no plugin?"}}}, nil))
	Eventually(t, "the answer document", func() bool { return strings.Contains(fmt.Sprint(p.documents()), "It reaches the editor.") })

	free()
	Eventually(t, "the turn to be saved, with no other after it", func() bool { return len(s.stored(conversation)) == 2 })
	p.leave()
	checkDatabases(t, s)
}

func TestAFullDiskUnderAHistory(t *testing.T) {
	if !onSmallDisk(t) {
		return
	}
	s := newSite(t)
	p := s.start()
	conversation := p.ask("", "first").Conversation
	p.leave()

	free := s.fill(0)
	p = s.start()
	Equal(t, p.ask(conversation, "second").Text, "ok")
	Contains(t, p.told(), unsaved, "disk is full")
	p.kill()
	free()
	Equal(t, s.stored(conversation), map[string]string{"first": "ok"})
	checkDatabases(t, s)
}
