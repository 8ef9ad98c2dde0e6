package bench

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"aiserve/assistant/gate/journal"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/folders"
	. "aiserve/assistant/workspace/workspacetest"
)

// BenchmarkJournal times all that the journal adds to a command that changes one file, against git status in the same run.
func BenchmarkJournal(b *testing.B) {
	for _, copies := range []int{1, 10} {
		b.Run(fmt.Sprint(copies, " copies"), func(b *testing.B) {
			root, home := makeRoot(b, copies), b.TempDir()
			j := journal.Journal{Dir: filepath.Join(home, "workspace", "journal")}
			status := func() time.Duration {
				started := time.Now()
				OK(b, exec.Command("git", "-C", root, "status", "--short").Run())
				return time.Since(started)
			}
			listings := folders.New(root, "")
			defer listings.Close()
			view := func() *workspace.View {
				view := workspace.NewView(workspace.Editor{}, root, home, nil)
				view.Folders = listings
				return view
			}
			watch := func() time.Duration {
				started := time.Now()
				watch, err := j.Watch(b.Context(), view(), journal.Header{ID: rand.Text(), Conversation: "bench"})
				OK(b, err)
				defer watch.Close()
				OK(b, os.WriteFile(filepath.Join(root, "args.go"), []byte(rand.Text()), 0o600))
				found, err := watch.Compare(b.Context(), view())
				OK(b, err)
				watch.Changes = found.Changes
				Equal(b, len(watch.Changes), 1)
				OK(b, watch.Save())
				OK(b, watch.Finish())
				return time.Since(started)
			}
			time.Sleep(2 * time.Second) // Git reads every file again that is as new as its index.
			status()
			first := watch()
			listings.Watch()
			var ours, gits []time.Duration
			for b.Loop() {
				ours, gits = append(ours, watch()), append(gits, status())
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(milliseconds(ours), "ms")
			b.ReportMetric(milliseconds(gits), "git-ms")
			b.ReportMetric(milliseconds(ours)/milliseconds(gits), "x-git")
			b.ReportMetric(milliseconds([]time.Duration{first})/milliseconds(gits), "first-x-git")
		})
	}
}
