package bench

import (
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// BenchmarkLibraries draws a function that uses a library, with a fixed seed, in each iteration. It is the
// first question of a new server, once with libraries and once without. The workspace must be a Go module.
func BenchmarkLibraries(b *testing.B) {
	output, err := exec.Command("go", "env", "GOMODCACHE").Output()
	OK(b, err)
	root, cache := corpus(b), workspace.RealPath(strings.TrimSpace(string(output)))
	functions := slices.DeleteFunc(functionsUsing(b, root, cache), func(f function) bool { return len(f.uses) == 0 })
	if len(functions) == 0 {
		b.Skip("set AISERVE_BENCH_ROOT to a module that has dependencies")
	}
	program, random := build(b, "../cmd/aiserve"), rand.New(rand.NewPCG(1, 1))
	firstQuestion := func(f function, libraries bool) (time.Duration, string) {
		s := launch(b, program, root)
		defer s.stop()
		s.Notify("workspace/didChangeConfiguration", object{"settings": object{"aiserve": object{"libraries": libraries}}})
		s.waitForIndex()
		started := time.Now()
		called, _ := s.ask("Explain.", &f.location)
		return called.Sub(started), s.model.Last().Question()
	}
	var added []time.Duration
	var needed, sent float64
	for b.Loop() {
		f := functions[random.IntN(len(functions))]
		without, _ := firstQuestion(f, false)
		with, prompt := firstQuestion(f, true)
		added = append(added, with-without)
		for declared, used := range f.uses {
			needed++
			// The cache escapes capitals in a module's path, so only the file's name is compared.
			heading := "/" + filepath.Base(declared.path)
			if declares(prompt, heading, readLines(b, filepath.Join(cache, declared.path))[declared.number-1], used.Name()) {
				sent++
			}
		}
	}
	b.ReportMetric(100*sent/needed, "%recall")
	b.ReportMetric(milliseconds(added), "added-ms")
	b.ReportMetric(float64(slices.Max(added).Milliseconds()), "most-added-ms")
}
