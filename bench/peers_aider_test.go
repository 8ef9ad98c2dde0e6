package bench

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// aider is set up as its manual advises for a large repository, and has been run once.
type aider struct{ site }

// aiderWay is one way to point aider at a function. Its map favours the names that the files in
// the chat use and the names in the question, but also every folder that a word there names.
type aiderWay struct {
	name    string
	file    bool // the function's file is in the chat
	scratch bool // a file with the function alone is in the chat
	quoted  bool // the question holds the function
}

// aiderWays starts with the one by which it misses least.
var aiderWays = []aiderWay{
	{"scratch", false, true, false}, {"file", true, false, false}, {"quote", false, false, true},
	{"scratch+quote", false, true, true}, {"file+quote", true, false, true},
}

func setUpAider(b *testing.B, s site) aider {
	for name, text := range map[string]string{
		"ignore":                     "*\n!*.go\n*_test.go\ntestdata/\n", // all but the files that can hold a needed declaration
		".aider.model.metadata.json": `{"openai/scripted": {"max_input_tokens": 1000000, "litellm_provider": "openai", "mode": "chat"}}`,
	} {
		OK(b, os.WriteFile(filepath.Join(s.home, name), []byte(text), 0o600))
	}
	a := aider{s}
	OK(b, a.command(b, "--exit").Run())
	return a
}

func (a aider) command(b *testing.B, args ...string) *exec.Cmd {
	command := exec.CommandContext(b.Context(), a.program, append([]string{
		"--model=openai/scripted", "--openai-api-base=" + a.model.URL, "--openai-api-key=none", "--chat-mode=ask",
		fmt.Sprint("--map-tokens=", peerBudget), "--map-multiplier-no-files=1", "--aiderignore=" + filepath.Join(a.home, "ignore"),
		"--no-analytics", "--no-check-update", "--no-show-release-notes", "--no-show-model-warnings", "--no-detect-urls",
		"--skip-sanity-check-repo", "--no-gitignore", "--add-gitignore-files", "--no-pretty", "--no-fancy-input", "--yes-always",
	}, args...)...)
	command.Dir, command.Env = a.root, []string{"HOME=" + a.home, "PATH=" + os.Getenv("PATH"), "LITELLM_LOCAL_MODEL_COST_MAP=True"}
	return command
}

// prepare returns the files to add to the chat, and the question.
func (a aider) prepare(b *testing.B, way aiderWay, f function) (files []string, question string) {
	if way.file {
		files = append(files, f.path())
	}
	if way.scratch {
		path := filepath.Join(a.root, ".scratch", "selection.go") // aiserve does not index hidden folders
		OK(b, os.MkdirAll(filepath.Dir(path), 0o700))
		OK(b, os.WriteFile(path, []byte(f.text(b)+"\n"), 0o600))
		files = append(files, path)
	}
	if way.quoted {
		return files, "Explain this.\n" + f.text(b)
	}
	return files, fmt.Sprintf("Explain %s.", f.name)
}

// askOnce runs aider for one question.
func (a aider) askOnce(b *testing.B, f function) cost {
	files, question := a.prepare(b, aiderWays[0], f)
	var output strings.Builder
	command := a.command(b, append(files, "--message="+question)...)
	command.Stdout, command.Stderr = &output, &output
	s := &server{b: b, model: a.model, started: time.Now()}
	OK(b, command.Start())
	s.process = command.Process
	asked := s.costOfNextRequest()
	if err := command.Wait(); err != nil || len(asked) == 0 {
		b.Fatalf("aider got no answer (%v):\n%s", err, &output)
	}
	Contains(b, a.model.Last().Prompt(), mapLine)
	return <-asked
}

func (a aider) dropCache(b *testing.B) {
	caches, _ := filepath.Glob(filepath.Join(a.root, ".aider.tags.cache.*"))
	for _, cache := range caches {
		OK(b, os.RemoveAll(cache))
	}
}

// chat starts aider, and returns the function that asks it a question in an emptied chat.
func (a aider) chat(b *testing.B, way aiderWay) func(function) modeltest.Request {
	command := a.command(b)
	keys, _ := command.StdinPipe()
	OK(b, command.Start())
	b.Cleanup(func() { _ = command.Wait() })
	s := &server{b: b, model: a.model, process: command.Process}
	return func(f function) modeltest.Request {
		files, question := a.prepare(b, way, f)
		typed := []string{"/reset"}
		for _, file := range files {
			typed = append(typed, `/add "`+file+`"`)
		}
		asked := s.costOfNextRequest()
		_, err := io.WriteString(keys, strings.Join(append(typed, "{question", question, "question}\n"), "\n"))
		OK(b, err)
		receive(b, asked, "aider's request")
		Contains(b, a.model.Last().Prompt(), mapLine, f.text(b))
		return a.model.Last()
	}
}
