package index

import (
	"strings"
	"testing"
	"time"

	. "aiserve/assistant/workspace/workspacetest"
	"aiserve/extractors"
)

func paths(files []*File) (names []string) {
	for _, file := range files {
		names = append(names, file.Path)
	}
	return names
}

func TestASweepListsOnlyTheUsersOwnFiles(t *testing.T) {
	w := Make(t, "-- .gitignore --\nout/\n")
	for _, name := range []string{"a.go", "src/b.py", "out/c.go", ".env", "node_modules/x/d.js", ".cache/e.go", "env/pyvenv.cfg", "env/f.py"} {
		w.Write(name, "word")
	}
	w.Link("loop", w.Root)
	var x Index
	Equal(t, paths(x.Snapshot(t.Context(), w.View()).Files()), []string{".gitignore", "a.go", "src/b.py"})
	Equal(t, x.Status(), Status{Ready: true, Files: 3})

	w.Write("a.go", "next") // the same size, within the clock's tick
	files := x.Snapshot(t.Context(), w.View())
	files.CatchUp()
	Equal(t, paths(Mentioning(files.Files(), "NEXT")), []string{"a.go"})
}

func TestAQuestionDuringTheFirstSweepSeesWhatWasWrittenBeforeIt(t *testing.T) {
	w := Make(t, "-- a.go --\n")
	var x Index
	defer x.Close()
	early := &backgroundSweep{sweep: sweep{view: w.View()}, requested: time.Now(), ended: make(chan struct{})}
	x.running = early
	passed := early.run(t.Context(), &listing{})
	w.Write("b.go", "")
	files := x.Peek(t.Context(), w.View())
	files.taken = early.requested.Add(time.Nanosecond)
	time.AfterFunc(10*time.Millisecond, func() { x.finish(early, nil, passed) })
	files.CatchUp()
	Equal(t, paths(files.Files()), []string{"a.go", "b.go"})
}

func TestAFileWhoseFilterIsWrongGivesWay(t *testing.T) {
	w := Make(t, "-- a.go --\nfunc RetryPolicy() {}\n-- b.go --\n// the retry policy\n")
	files := new(Index).Snapshot(t.Context(), w.View())
	best := func() []string {
		_, found := files.Search(Parts("retry policy"), 1)
		return paths(found)
	}
	Equal(t, best(), []string{"a.go"})
	w.Write("a.go", "func Other() {}")
	Equal(t, best(), []string{"b.go"})
}

func TestTheScanTellsADeclarationFromAUse(t *testing.T) {
	for text, want := range map[string]bool{
		"func (f *Function) Target() {": true, "type Target struct": true, "class A:\n    def Target(self):": true,
		"    public List<Item> Target(int x) {": true, "static int *Target(void)": true, "Target(int x)\n{": true,
		"API int      (Target) (void);": true, "int Target (void) {": true, "final class $Target$Types {": true,
		"\tx := Target()": false, "        return Target(x);": false, "        a.Target(x)": false, "// Target(x) is": false,
	} {
		if got := scan([]byte(text), nil).has(probeOf(hash("Target"), declaring)); got != want {
			t.Errorf("%q: %v", text, got)
		}
	}
}

func TestEveryDeclaringKeywordIsKnownInItsOwnLanguageOnly(t *testing.T) {
	declares := func(text string, language *extractors.Language) bool {
		return scan([]byte(text), language).has(probeOf(hash("Target"), declaring))
	}
	for _, name := range []string{"a.java", "a.rs", "a.ts", "a.txt"} {
		language := extractors.ForPath(name)
		for word := range strings.FieldsSeq(extractors.KeywordsOf(language).Declaring) {
			if !declares("public "+word+" Target {", language) {
				t.Errorf("%s declares nothing in %s", word, name)
			}
		}
	}
	Equal(t, declares("    Range Target() {", extractors.ForPath("a.java")), true)
	Equal(t, declares("    for range Target() {", extractors.ForPath("a.go")), false)
}

func TestParts(t *testing.T) {
	Equal(t, Parts("maxRetries retry_count HTTPServers 库存量"), []string{"max", "retr", "retr", "count", "http", "serv", "库存", "存量"})
	Equal(t, Parts("handled handles handler handling"), []string{"handl", "handl", "handl", "handl"})
}

func FuzzScan(f *testing.F) {
	f.Add("func (a *B) c(\n\t中文\xe4 d<", "名")
	f.Fuzz(func(t *testing.T, text, word string) {
		if file := (&File{words: scan([]byte(text+"\n\n\nneedle"), nil)}); len(Mentioning([]*File{file}, "needle")) != 1 {
			t.Error("a word was missed")
		}
		rank([]*File{{words: scan([]byte(text), nil)}}, Parts(word), 1, Prominence)
	})
}
