package predict

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// typingIn returns the site at an archive's $0.
func typingIn(t *testing.T, archive string) (*index.Snapshot, Site) {
	t.Helper()
	w := Make(t, archive)
	var code index.Index
	t.Cleanup(code.Close)
	files := code.Snapshot(t.Context(), w.View())
	name, _ := workspace.Relative(w.Root, workspace.PathOf(w.Marked.URI))
	text := w.Read(name)
	return files, TypingAt(files, name, "", text, workspace.UTF16.Offset(text, w.Marked.Range.Start))
}

func ranking(files *index.Snapshot, site Site) (names []string) {
	for _, each := range (Ranker{}).Rank(files, resolve.New(files), site).Predictions {
		names = append(names, each.FullName())
	}
	return names
}

func ranksAbove(t *testing.T, names []string, higher, lower string) {
	t.Helper()
	if i, j := slices.Index(names, higher), slices.Index(names, lower); i < 0 || j >= 0 && j < i {
		t.Errorf("%s does not come before %s in %v", higher, lower, names)
	}
}

const goShop = `-- go.mod --
module shop
-- store.go --
package shop

type Logger struct{}

func (l *Logger) Flush() {}

type Store struct{ Orders *Table }

func (s *Store) Close() error { return nil }
-- table.go --
package shop

type Table struct{}

func (t *Table) Insert(id int) error { return nil }

func archiveOrder(id int) {}

func renderBanner() {}
`

const goCart = goShop + "-- cart.go --\npackage shop\n\n"

func TestWhatRanksHigher(t *testing.T) {
	for name, c := range map[string]struct{ archive, higher, lower string }{
		"a parameter's member":   {goCart + "func save(s *Store) {\n\t$0\n}\n", "Store.Close", "Logger.Flush"},
		"a member of its field":  {goCart + "func save(s *Store) {\n\t$0\n}\n", "Table.Insert", "Logger.Flush"},
		"a name in the comment":  {goCart + "// save calls renderBanner.\nfunc save() {\n\t$0\n}\n", "renderBanner", "archiveOrder"},
		"a member after its dot": {goCart + "func save(s *Store, l *Logger) {\n\tif s != nil {\n\t\tl.$0\n}\n", "Logger.Flush", "Store.Close"},
		"what another implementation uses": {
			goCart + "type A struct{}\n\nfunc (A) Run() {\n\t$0\n}\n-- b.go --\npackage shop\n\ntype B struct{}\n\nfunc (B) Run() { renderBanner() }\n",
			"renderBanner", "archiveOrder",
		},
		"an import that nothing uses yet": {
			"-- lib.ts --\nexport function first() {}\nexport function second() {}\n-- main.ts --\nimport { second } from './lib'\nfunction run() {\n  $0\n}\n",
			"second", "first",
		},
		"a field that a constructor assigns": {
			"-- lib.py --\nclass Other:\n    def stop(self): pass\nclass Job:\n    def __init__(self):\n        self.retries = 0\n" +
				"-- main.py --\nfrom lib import Job\ndef run(job: Job):\n    $0\n",
			"Job.__init__.retries", "Other.stop",
		},
		"the constructor of an imported class": {
			"-- lib.py --\nclass Retry:\n    def sleep(self): pass\n    def __init__(self, total=10): pass\n-- main.py --\nfrom lib import Retry\ndef session():\n    $0\n",
			"Retry.__init__", "Retry.sleep",
		},
		"an inherited method": {
			"-- a/Base.java --\npackage a;\nclass Base { void start() {} }\n-- a/Other.java --\npackage a;\nclass Other { void stop() {} }\n" +
				"-- a/Job.java --\npackage a;\nclass Job extends Base {\n  void run() {\n    $0\n  }\n}\n",
			"Base.start", "Other.stop",
		},
		"a method in an impl block": {
			"-- Cargo.toml --\n-- src/lib.rs --\nmod job;\nuse job::Job;\nfn run(job: &Job) {\n    $0\n}\n" +
				"-- src/job.rs --\npub struct Other;\nimpl Other { pub fn stop(&self) {} }\npub struct Job;\nimpl Job { pub fn start(&self) {} }\n",
			"Job.start", "Other.stop",
		},
	} {
		t.Run(name, func(t *testing.T) { ranksAbove(t, ranking(typingIn(t, c.archive)), c.higher, c.lower) })
	}
}

func TestTheInstructionAndRecentEditsCount(t *testing.T) {
	files, site := typingIn(t, goCart+"func save() {\n\t$0\n}\n-- x.go --\npackage shop\n\nfunc one() {}\n-- y.go --\npackage shop\n\nfunc two() {}\n")
	for file, names := range map[string][2]string{"x.go": {"one", "two"}, "y.go": {"two", "one"}} {
		site.Edited = []string{file}
		ranksAbove(t, ranking(files, site), names[0], names[1])
	}
	for _, name := range []string{"archiveOrder", "Logger"} {
		site.Instruction = "Use " + name + " here."
		Equal(t, ranking(files, site)[0], name)
	}
}

func TestWhatCannotBeUsedIsNotPredicted(t *testing.T) {
	files, site := typingIn(t, goShop+`-- .gitignore --
hidden.go
-- hidden.go --
package shop

func Hidden() {}
-- store_test.go --
package shop

func NewFakeStore() *Store { return nil }
-- store_plan9.go --
package shop

func OnlyOnPlan9() {}
-- app/main.go --
package main

import "shop"

func save(s *shop.Store) {
	$0
}
`)
	names := strings.Join(ranking(files, site), " ")
	Contains(t, names, "Store.Close")
	Lacks(t, names, "Hidden", "NewFakeStore", "OnlyOnPlan9", "archiveOrder")
}

func TestMembersAfterADot(t *testing.T) {
	for name, c := range map[string]struct{ archive, want string }{
		"a local variable": {goCart + "func save(s *Store) {\n\tt := s.Orders\n\tt.In$0\n}\n", "[Insert]"},
		"a package":        {goShop + "-- app/main.go --\npackage main\n\nimport \"shop\"\n\nfunc main() {\n\tshop.$0\n}\n", "[Logger Store Table]"},
		"no dot":           {goCart + "func save(s *Store) {\n\ts$0\n}\n", "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			files, site := typingIn(t, c.archive)
			var names []string
			for _, member := range Members(files, resolve.New(files), site) {
				names = append(names, member.Name)
			}
			slices.Sort(names)
			Equal(t, fmt.Sprint(names), c.want)
		})
	}
}

func TestAnExampleIsTheSimilarCodeOfAnotherFile(t *testing.T) {
	files, site := typingIn(t, goCart+"func saveCart(s *Store) {\n\t$0\n}\n-- user.go --\npackage shop\n\nfunc saveUser(s *Store) {\n\ts.Orders.Insert(1)\n}\n")
	Contains(t, Ranker{}.Rank(files, resolve.New(files), site).Examples[0].Text(), "s.Orders.Insert(1)")
}

func TestTheWeightsMatchTheFeatures(t *testing.T) {
	Equal(t, builtIn().String(), weightsTable)
}

func FuzzAnyPlaceInAnyText(f *testing.F) {
	f.Add("package shop\n\nfunc save(s *Store) {\n\tif (s.\n}\n", 42, "a.go")
	f.Add("class A:\n    def f(self): \"\"\"x\n    ", 30, "a.py")
	f.Add("fn f<'a>(x: &'a A) { x::", 24, "a.rs")
	f.Add("", 0, "a.ts")
	w := Make(f, goShop)
	var code index.Index
	f.Cleanup(code.Close)
	f.Fuzz(func(t *testing.T, text string, cursor int, name string) {
		files := code.Snapshot(t.Context(), w.View())
		site := TypingAt(files, name, "", text, min(max(cursor, 0), len(text)))
		ranking(files, site)
		Members(files, resolve.New(files), site)
	})
}
