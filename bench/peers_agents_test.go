package bench

import (
	"context"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// BenchmarkAgents runs aiserve beside the programs that AISERVE_BENCH_CODEX and AISERVE_BENCH_OPENCODE name.
// The agents take turns, so that a change in the machine's load falls on all of them.
func BenchmarkAgents(b *testing.B) {
	codex, opencode := os.Getenv("AISERVE_BENCH_CODEX"), os.Getenv("AISERVE_BENCH_OPENCODE")
	if codex == "" && opencode == "" {
		b.Skip("set AISERVE_BENCH_CODEX, AISERVE_BENCH_OPENCODE or both")
	}
	requireNoNetwork(b)
	a := newArena(b)
	agents := []codingAgent{a.setUpAiserve(b, a.install(b, build(b, "../cmd/aiserve")))}
	if codex != "" {
		agents = append(agents, a.setUpCodex(b, codex))
	}
	if opencode != "" {
		agents = append(agents, a.setUpOpencode(b, opencode))
	}
	for _, agent := range agents {
		a.checkSandbox(b, agent) // this first run also lets it make its caches
	}
	empty := a.inEmptyRepository(b)
	b.Run("Empty", func(b *testing.B) { empty.compareStarts(b, agents, "hi") })
	b.Run("Greeting", func(b *testing.B) { a.compareStarts(b, agents, "hi") })
	b.Run("Question", func(b *testing.B) { a.compareStarts(b, agents, giteaQuestion) })
	b.Run("Task", func(b *testing.B) { a.compareTasks(b, agents) })
}

// arena is what the agents share: a committed copy of Gitea, the model and Go's caches.
type arena struct {
	folder, root string
	env          []string
	model        *responsesModel
}

func newArena(b *testing.B) arena {
	// The temporary folder will not do: Codex wants its home elsewhere, and sandboxes treat it specially.
	caches, err := os.UserCacheDir()
	OK(b, err)
	folder, err := os.MkdirTemp(caches, "agents")
	OK(b, err)
	b.Cleanup(func() { OK(b, os.RemoveAll(folder)) })
	a := arena{folder: workspace.RealPath(folder), model: newResponsesModel(b)}
	a.root = filepath.Join(a.folder, "gitea")
	modules := goEnv(b, "GOMODCACHE")
	a.env = []string{"PATH=" + os.Getenv("PATH"), "SHELL=/bin/bash", "GOCACHE=" + goEnv(b, "GOCACHE"), "GOMODCACHE=" + modules}
	if err := os.CopyFS(a.root, os.DirFS(filepath.Join(modules, giteaModule))); err != nil {
		b.Fatalf("run go mod download %s first: %v", giteaModule, err)
	}
	commitAll(b, a.root)
	return a
}

// inEmptyRepository is the arena with a workspace that costs nothing to examine.
func (a arena) inEmptyRepository(b *testing.B) arena {
	a.root = filepath.Join(a.folder, "empty")
	OK(b, os.MkdirAll(a.root, 0o700))
	OK(b, os.WriteFile(filepath.Join(a.root, "README.md"), []byte("# Empty\n"), 0o600))
	commitAll(b, a.root)
	return a
}

// install copies a program, since a file that is fresh from the linker is mapped in larger pieces than an installed one.
func (a arena) install(b *testing.B, program string) string {
	installed := filepath.Join(a.folder, "program")
	OK(b, exec.Command("cp", program, installed).Run())
	return installed
}

// takeChanges returns all that has changed in the workspace, and restores it.
func (a arena) takeChanges(b *testing.B) (changes string) {
	for _, line := range []string{"status --porcelain", "diff", "checkout -q ."} {
		output, err := exec.Command("git", append([]string{"-C", a.root}, strings.Fields(line)...)...).Output()
		OK(b, err)
		changes += string(output)
	}
	return changes
}

// agentRun is one run of an agent, from its start to its exit.
type agentRun struct {
	started, ended time.Time
	requests       []modelRequest
	megabytes      float64 // the peak until the last request, if it was watched
}

// ask has the model answer a question with these steps, and checks the result of each.
// Watching the memory takes CPU time, so a run that is watched is not fit for timing.
func (a arena) ask(b *testing.B, agent codingAgent, question string, steps []step, watchMemory bool) (run agentRun) {
	var calls []object
	for _, s := range steps {
		calls = append(calls, agent.call(s))
	}
	var memory memoryWatch
	a.model.play(calls, func() {
		if watchMemory {
			run.megabytes = memory.sample()
		}
	})
	ctx, cancel := context.WithTimeout(b.Context(), 10*time.Minute)
	defer cancel()
	var output strings.Builder
	command := exec.CommandContext(ctx, agent.command[0], slices.Concat(agent.command[1:], []string{question})...)
	command.Dir, command.Env, command.Stdout, command.Stderr = a.root, slices.Concat(a.env, agent.env, []string{"PWD=" + a.root}), &output, &output
	run.started = time.Now()
	OK(b, command.Start())
	if watchMemory {
		defer memory.follow(command.Process.Pid)()
	}
	err := command.Wait()
	run.ended, run.requests = time.Now(), a.model.received()
	if err != nil || len(run.requests) != len(steps)+1 {
		b.Fatalf("%s made %d requests for %d steps (%v):\n%s", agent.name, len(run.requests), len(steps), err, &output)
	}
	for i, s := range steps {
		if result := run.requests[i+1].result(i); !strings.Contains(result, s.want) {
			b.Fatalf("%s: the result of step %d lacks %q:\n%s", agent.name, i+1, s.want, result)
		}
	}
	return run
}

// checkSandbox has a command write a file beside the workspace, which only an agent with no sandbox can do.
func (a arena) checkSandbox(b *testing.B, agent codingAgent) {
	outside := filepath.Join(a.folder, agent.name+".txt")
	a.ask(b, agent, giteaQuestion, []step{runStep("touch '"+outside+"'; head -1 go.mod", "module code.gitea.io/gitea")}, false)
	if _, err := os.Stat(outside); (err != nil) != agent.sandboxed {
		b.Fatalf("%s should have a sandbox: %t; its file outside the workspace: %v", agent.name, agent.sandboxed, err)
	}
}

func (a arena) compareStarts(b *testing.B, agents []codingAgent, question string) {
	scores := scoreboard{}
	for b.Loop() {
		for _, agent := range agents {
			scores.add("MB", agent, a.ask(b, agent, question, nil, true).megabytes) // comes first, so that no timed run is the first here
			run := a.ask(b, agent, question, nil, false)
			scores.addTime("ms", agent, run.requests[0].arrived.Sub(run.started))
			scores.add("KB", agent, float64(len(run.requests[0].body))/1000)
			scores.add("tokens", agent, run.requests[0].tokens(b))
		}
	}
	scores.report(b)
}

func (a arena) compareTasks(b *testing.B, agents []codingAgent) {
	env := append(slices.Clone(a.env), "HOME="+b.TempDir())
	doWithoutAgent(b, a.root, env) // fills Go's build cache
	want := a.takeChanges(b)
	scores := scoreboard{}
	var commands []time.Duration
	for b.Loop() {
		alone := doWithoutAgent(b, a.root, env)
		commands = append(commands, alone)
		a.takeChanges(b)
		for _, agent := range agents {
			run := a.ask(b, agent, giteaQuestion, giteaTask, false)
			if got := a.takeChanges(b); got != want {
				b.Fatalf("%s changed:\n%s\nwant:\n%s", agent.name, got, want)
			}
			scores.addTask(b, agent, run)
			scores.addTime("own-ms", agent, run.ended.Sub(run.started)-alone)
		}
	}
	b.ReportMetric(milliseconds(commands), "commands-alone-ms")
	scores.report(b)
}

// scoreboard holds samples by unit, and then by agent.
type scoreboard map[string]map[string][]float64

func (s scoreboard) add(unit string, agent codingAgent, value float64) {
	if s[unit] == nil {
		s[unit] = map[string][]float64{}
	}
	s[unit][agent.name] = append(s[unit][agent.name], value)
}

func (s scoreboard) addTime(unit string, agent codingAgent, took time.Duration) {
	s.add(unit, agent, float64(took)/float64(time.Millisecond))
}

func (s scoreboard) addTask(b *testing.B, agent codingAgent, run agentRun) {
	s.addTime("ms", agent, run.ended.Sub(run.started))
	byKind := map[string]time.Duration{}
	for i, each := range giteaTask {
		byKind[each.kind] += run.requests[i+1].arrived.Sub(run.requests[i].arrived)
	}
	for kind, took := range byKind {
		s.addTime(kind+"-ms", agent, took)
	}
	var tokens float64
	for _, request := range run.requests {
		tokens += request.tokens(b)
	}
	s.add("tokens", agent, tokens)
}

// report gives each agent's medians, and aiserve's as a share of the better peer's.
func (s scoreboard) report(b *testing.B) {
	b.ReportMetric(0, "ns/op") // leaves out the time of a whole round
	for unit := range s {
		best := math.Inf(1)
		for name, samples := range s[unit] {
			b.ReportMetric(median(samples), unit+"/"+name)
			if name != "aiserve" {
				best = min(best, median(samples))
			}
		}
		b.ReportMetric(median(s[unit]["aiserve"])/best, unit+"/ratio")
	}
}
