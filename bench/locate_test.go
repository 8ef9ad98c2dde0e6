package bench

import (
	"os"
	"os/exec"
	"testing"

	"aiserve/assistant/code/locate/commits"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// BenchmarkLocate asks the subjects of a clone's latest commits as questions with no selection. A
// task is found if the start of what is sent holds one of its lines.
func BenchmarkLocate(b *testing.B) {
	if os.Getenv("AISERVE_BENCH_ROOT") == "" {
		b.Skip("AISERVE_BENCH_ROOT must name a clone with its history")
	}
	latest, err := commits.Open(corpus(b))
	OK(b, err)
	tasks, err := latest.Tasks(60)
	OK(b, err)
	program := build(b, "../cmd/aiserve")

	b.Run("Latest", func(b *testing.B) {
		s, baseline := launch(b, program, corpus(b)), newBM25(latest.Texts)
		for b.Loop() {
			var t missCount
			for _, task := range tasks {
				t.add(s, baseline, task)
			}
			t.report(b)
		}
	})
	// Here no task can see its own commit, or a later one.
	b.Run("BeforeEachCommit", func(b *testing.B) {
		scratch := workspace.RealPath(b.TempDir())
		OK(b, exec.Command("git", "clone", "--quiet", "--shared", corpus(b), scratch).Run())
		s := launch(b, program, scratch)
		for b.Loop() {
			var t missCount
			for _, task := range tasks {
				before, task, err := commits.Rewind(scratch, task)
				OK(b, err)
				if task.Findable() {
					t.add(s, newBM25(before.Texts), task)
				}
			}
			t.report(b)
		}
	})
}

type missCount struct{ tasks, misses, baselineMisses float64 }

func (t *missCount) add(s *server, baseline *bm25, task commits.Task) {
	s.waitForIndex()
	s.ask(task.Subject, nil)
	t.tasks++
	if !foundIn(s.model.Last().Question(), task) { // not the system prompt, which a long AGENTS.md would fill
		t.misses++
	}
	if !foundIn(baseline.best(task.Subject), task) {
		t.baselineMisses++
	}
}

// foundIn gives aiserve and the baseline the same room.
func foundIn(sent string, task commits.Task) bool {
	const limit = 14_000
	return task.FoundIn(sent[:min(len(sent), limit)])
}

func (t *missCount) report(b *testing.B) {
	b.ReportMetric(t.tasks, "tasks")
	b.ReportMetric(t.misses, "misses")
	b.ReportMetric(t.baselineMisses, "bm25-misses")
}
