package assistant_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/event"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const fileServer = "python3 -u -m http.server --bind 127.0.0.1 0"

func callBackground(line string) string { return fmt.Sprintf(`{"command":%q,"background":true}`, line) }

func (s *user) jobs() []event.Job { return s.assistant.Jobs().List(s.conversation) }

// startScript starts a job that runs a script once the test calls release. The signal is a file that git ignores.
func (s *user) startScript(script string) (release func()) {
	s.Write(".gitignore", "build/\n")
	s.Write("build/keep", "")
	s.use("run", `{"background":true,"timeout":1,"command":"until test -e build/go; do sleep 0.02; done; `+script+`; touch build/done; sleep 600"}`)
	return func() {
		s.Write("build/go", "")
		Eventually(s.t, "the job's script", func() bool {
			_, err := os.Stat(s.Path("build/done"))
			return err == nil
		})
	}
}

func TestAServerLivesForTheConversation(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, "-- page.txt --\nserved\n")
	lists := make(chan event.Jobs, 100)
	defer s.assistant.Jobs().Listen(func(jobs event.Jobs) { lists <- jobs })()
	Contains(t, s.use("run", callBackground(fileServer)), "Job 1 (python3", "running")
	Contains(t, s.asked, "Keep running in the sandbox: python3")
	Eventually(t, "the port", func() bool { return len(s.jobs()[0].Ports) == 1 })
	port := s.jobs()[0].Ports[0]
	fetch := func(url string) string {
		return callRun(fmt.Sprintf(`python3 -c "import urllib.request as u; print(u.build_opener(u.ProxyHandler({})).open('%s').read())"`, url))
	}
	inside := fmt.Sprintf("http://127.0.0.1:%d/page.txt", port.Port)

	s.step("a later command reaches it, and not the computer's loopback", func(t *testing.T) {
		Contains(t, s.use("run", fetch(inside)), "served")
		Contains(t, s.use("run", fetch(s.model.URL)), "Connection refused")
	})
	s.step("the user reaches it", func(t *testing.T) {
		Contains(t, s.ask("/jobs").Text, port.URL)
		response, err := http.Get(port.URL + "/page.txt")
		OK(t, err)
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		Equal(t, string(body), "served\n")
	})
	s.step("the model reads each line once", func(t *testing.T) {
		Equal(t, strings.Count(fmt.Sprint(s.use("job", `{"id":1,"wait":20}`)), "GET /page.txt"), 2)
		Contains(t, s.use("job", `{"id":1}`), "No new output")
		Contains(t, s.ask("/jobs 1").Text, "Serving HTTP", "GET /page.txt")
		Contains(t, s.use("job", `{"id":7}`), "has no job 7")
	})
	s.step("another conversation does not reach it", func(t *testing.T) {
		defer func(first string) { s.conversation = first }(s.conversation)
		s.conversation = ""
		Contains(t, s.use("run", fetch(inside)), "Connection refused")
		Contains(t, s.ask("/jobs").Text, "no background jobs")
		Contains(t, s.notices(), "Another conversation has jobs running")
	})
	s.step("the user stops it, and the model is told", func(t *testing.T) {
		Contains(t, s.ask("/jobs stop 1").Text, "stopped by the user")
		Contains(t, s.sent(nil, "And now?"), "stopped by the user")
		_, err := net.Dial("tcp", strings.TrimPrefix(port.URL, "http://"))
		Contains(t, err, "connection refused")
		Equal(t, s.View().IsFolder(".aiserve"), false)
		Contains(t, s.ask("/undo").Text, "no edit to take back")
	})
	var statuses []string
	for len(lists) > 0 {
		job := (<-lists).Jobs[0]
		statuses = append(statuses, fmt.Sprint(job.Status, " ", len(job.Ports)))
	}
	Equal(t, statuses, []string{"running 0", "running 1", "stopped 0"})
}

func TestTheModelGetsNoOutputOfAJobThatMayHaveReadANewSecretFile(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, "")
	s.use("run", `{"background":true,"timeout":1,"command":"until test -s sub/.env; do sleep 0.02; done; cat sub/.env"}`)
	s.model.Then(func(w *modeltest.Writer) {
		time.AfterFunc(200*time.Millisecond, func() { s.Write("sub/.env", "NOTE=canary\n") })
		modeltest.Call("job", `{"id":1,"wait":30}`)(w)
	})
	s.ask("What does it print?")
	Contains(t, s.model.Last().Prompt(), "only the user can see it")
	Lacks(t, s.model.Last().Prompt(), "canary")
}

func TestWhatEndsAJob(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	for name, test := range map[string]struct {
		act  func(s *user)
		want string
	}{
		"the model":      {func(s *user) { s.use("job", `{"id":1,"stop":true}`) }, "by the model"},
		"read-only mode": {func(s *user) { s.ask("/mode read-only") }, "read-only"},
		"the process":    {func(s *user) { s.assistant.Close() }, "aiserve has ended"},
		"a new secret":   {func(s *user) { s.Write("sub/.env", "A=b\n"); s.ask("Hello.") }, "sub/.env is newer than its sandbox"},
		"a secret that is saved by renaming": {func(s *user) {
			s.Write("draft", "A=c\n")
			OK(s.t, os.Rename(s.Path("draft"), s.Path(".env")))
			s.ask("Hello.")
		}, ".env is newer than its sandbox"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, "-- .env --\nA=b\n")
			s.startScript("true")
			s.ask("Hello.")
			Equal(t, s.jobs()[0].Status, event.JobRunning)
			test.act(s)
			Equal(t, s.jobs()[0].Status, event.JobStopped)
			Contains(t, s.jobs()[0].Ending, test.want)
		})
	}
	t.Run("deleting the conversation", func(t *testing.T) {
		t.Parallel()
		s := start(t, "")
		s.startScript("true")
		s.ask("/delete")
		Equal(t, len(s.assistant.Jobs().Running()), 0)
	})
	t.Run("its own failure", func(t *testing.T) {
		t.Parallel()
		s := start(t, "")
		Contains(t, s.use("run", callBackground("touch made; printf broken; exit 3")), "broken", "exit status 3", "It changed made")
		Equal(t, s.jobs()[0].Status, event.JobFailed)
	})
}

func TestWhatChangesBesideAJobIsUndoneOnlyOnRequest(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	const files = "-- mine.txt --\nold\n-- victim.txt --\nprecious\n-- edited.txt --\none\n"
	t.Run("in the same process", func(t *testing.T) {
		t.Parallel()
		s := start(t, files)
		release := s.startScript("rm victim.txt")
		s.use("run", callRun("echo two > edited.txt"))
		Lacks(t, s.notices(), "While a background job")
		Contains(t, s.notices(), "A background job was running too")
		release()
		s.Write("mine.txt", "typed in another program\n")

		s.ask("/undo")
		Contains(t, s.notices(), "mine.txt, victim.txt changed", "/jobs undo")
		Equal(t, s.Read("edited.txt")+s.Read("mine.txt"), "one\ntyped in another program\n")
		Contains(t, s.ask("/undo").Text, "no edit to take back")

		s.choices = []string{"Leave"}
		Contains(t, s.fails("/jobs undo"), "refused")
		s.ask("/jobs undo victim.txt")
		Equal(t, s.Read("victim.txt")+s.Read("mine.txt"), "precious\ntyped in another program\n")
		Contains(t, s.fails("/jobs undo victim.txt"), "no such change")
		Equal(t, s.jobs()[0].Status, event.JobRunning)
	})
	t.Run("after a restart", func(t *testing.T) {
		t.Parallel()
		s := start(t, files)
		s.startScript("rm victim.txt")()
		s.restart()
		s.Write("mine.txt", "later\n")
		s.ask("/jobs undo")
		Contains(t, s.notices(), "was running, victim.txt changed")
		Equal(t, s.Read("victim.txt")+s.Read("mine.txt"), "precious\nlater\n")
	})
	t.Run("a private file that it uncovers is moved back before the model reads", func(t *testing.T) {
		t.Parallel()
		s := start(t, "-- .aiserveignore --\n/hr/pay.txt\n-- hr/pay.txt --\nsalaries\n")
		release := s.startScript("mv hr public")
		s.onEvent = func(e event.Event) {
			if _, asked := e.(event.Context); asked {
				release()
			}
		}
		Lacks(t, s.use("read_file", `{"path":"public/pay.txt"}`), "salaries")
		Equal(t, s.Read("hr/pay.txt"), "salaries\n")
	})
}

func TestOutputIsShownWhileACommandRuns(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, "")
	s.onEvent = func(e event.Event) {
		switch output, _ := e.(event.Output); {
		case strings.Contains(output.Text, "first"):
			s.Write("seen1", "")
		case strings.Contains(output.Text, "second"):
			s.Write("seen2", "")
		}
	}
	const await = "until test -e %s; do sleep 0.02; done"
	s.use("run", callRun(fmt.Sprintf(`printf '\033[2Jfirst\nsecond %s'; `+await+`; echo %s; `+await, token[:12], "seen1", token[12:], "seen2")))
	shown := all[event.Output](s)
	Equal(t, len(shown), 2)
	Equal(t, shown[0], event.Output{ID: last[event.ToolStart](s).ID, Text: "[2Jfirst\n"})
	Contains(t, shown[1].Text, "second MASKED_")
}
