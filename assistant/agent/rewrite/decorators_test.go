package rewrite

import (
	"strings"
	"testing"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	. "aiserve/assistant/workspace/workspacetest"
)

// rewritten is a file's text once a reply has replaced what is marked in it.
func rewritten(t *testing.T, name, marked, request, reply string) (string, error) {
	t.Helper()
	w := Make(t, "-- "+name+" --\n"+marked)
	files := new(index.Index)
	t.Cleanup(files.Close)
	env := tool.Env{Files: files.Peek(t.Context(), w.View())}
	focus, err := gather.Locate(env.Files, *w.Marked)
	OK(t, err)
	target, err := AtSpan(env, focus, focus.Selected)
	if focus.Selected.Start == focus.Selected.End {
		target, err = AtDeclaration(env, focus)
	}
	OK(t, err)
	target.Request = request
	_, next, err := target.Replace(env, reply+"\n")
	return next.Draft.Text, err
}

func TestDecoratorsThatAReplyOmitsStay(t *testing.T) {
	t.Parallel()
	// Each reply changes "old" to "new", and the file should gain just that.
	for name, test := range map[string][3]string{
		"Python":                    {"a.py", "# Doc.\n@route('/a')\n@login_required  # always\ndef f():\n    $0old()\n", "def f():\n    new()"},
		"the inner one":             {"a.py", "@route('/a')\n@login_required\ndef f():\n    $0old()\n", "@route('/a')\ndef f():\n    new()"},
		"the outer one":             {"a.py", "@a.route('/a')\n@login_required\ndef f():\n    $0old()\n", "@login_required\ndef f():\n    new()"},
		"one of a name":             {"a.py", "@route('/a')\n@route('/b')\ndef f():\n    $0old()\n", "@route('/b')\ndef f():\n    new()"},
		"new arguments":             {"a.py", "@route('/old')\n@guard\ndef f():\n    $0old()\n", "@route('/new')\ndef f():\n    new()"},
		"several lines":             {"a.py", "class A:\n    @mark(\n        1,\n    )\n    def f(self):\n        $0old()\n", "def f(self):\n    new()"},
		"a selected class":          {"a.py", "$0@dataclass\nclass A:\n    @property\n    def f(self):\n        old()$1\n", "class A:\n    def f(self):\n        new()"},
		"a nested function":         {"a.py", "def $0f(g):\n    @wraps(g)\n    def h():\n        old()\n", "def f(g):\n    def h():\n        new()"},
		"a renamed function":        {"a.py", "@guard\ndef old():\n    $0go()\n", "def new():\n    go()"},
		"Java":                      {"A.java", "class A {\n  /** Doc. */\n  @Override\n  @Pre(\"a\")\n  public void f(@Valid B b) {\n    $0old();\n  }\n}\n", "@Override\npublic void f(B b) {\n  new_();\n}"},
		"on one line":               {"A.java", "class A {\n  @Test void f() { $0old(); }\n}\n", "void f() { new_(); }"},
		"a field":                   {"A.java", "class $0A {\n  @Id\n  int id;\n  int old;\n}\n", "class A {\n  int id;\n  int new_;\n}"},
		"overloads":                 {"A.java", "class $0A {\n  void f() {}\n  @B\n  void f(int a) { old(); }\n}\n", "class A {\n  void f() {}\n  void f(int a) { new_(); }\n}"},
		"a TypeScript class":        {"a.ts", "@Component({\n  a: 1,\n})\nexport class $0A {\n  @Input() b = 1;\n  @Get()\n  f(@Body() c: C) { old(); }\n}\n", "export class A {\n  b = 1;\n  f(c: C) { new_(); }\n}"},
		"its method":                {"a.ts", "class A {\n  // Doc.\n  @Get()\n  @Guard({\n    a: 1,\n  })\n  f() { $0old(); }\n}\n", "@Get()\nf() { new_(); }"},
		"JavaScript":                {"a.js", "class A {\n  @bound\n  f() { $0old(); }\n}\n", "f() { new_(); }"},
		"C#":                        {"a.cs", "class A {\n  [HttpGet]\n  [Authorize(Roles = \"a\")]\n  public void F([FromBody] B b) { $0old(); }\n}\n", "[HttpGet]\npublic void F(B b) { new_(); }"},
		"Rust":                      {"a.rs", "/// Doc.\n#[inline]\n#[cfg(test)]\nfn f() { $0old(); }\n", "#[inline]\nfn f() { new(); }"},
		"a Rust struct":             {"a.rs", "/// Is old.\n#[derive(Debug)]\nstruct $0A {\n    #[serde(skip)]\n    key: u8,\n}\n", "/// Is new.\nstruct A {\n    key: u8,\n}"},
		"PHP":                       {"a.php", "<?php\nclass A {\n  #[Route('/a')]\n  #[IsGranted('a')]\n  public function f() { $0old(); }\n}\n", "#[Route('/a')]\npublic function f() { new_(); }"},
		"Go":                        {"a.go", "package a\n\n// f is old.\n//go:noinline\n//export f\nfunc f() {$0}\n", "// f is new.\nfunc f() {}"},
		"a Go variable":             {"a.go", "package a\n\n$0//go:embed a.txt\nvar text old$1\n", "var text new"},
		"a build constraint":        {"a.go", "$0//go:build linux\npackage old$1\n", "package new"},
		"a crate's attribute":       {"a.rs", "$0#![forbid(unsafe_code)]\nfn f() { old(); }$1\n", "fn f() { new(); }"},
		"one outside the selection": {"a.py", "@a\n@b\n$0def f():\n    old()$1\n", "@b\ndef f():\n    new()"},
		"C++":                       {"a.cpp", "[[nodiscard]] int f() { $0old(); }\n", "int f() { new_(); }"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, err := rewritten(t, test[0], test[1], "improve it", test[2])
			OK(t, err)
			Equal(t, strings.ReplaceAll(got, "new_", "new"), strings.NewReplacer("$0", "", "$1", "", "old", "new").Replace(test[1]))
		})
	}
}

func TestADecoratorGoesOnlyIfTheInstructionIsAboutIt(t *testing.T) {
	t.Parallel()
	const login, cache = "@login_required\n", "@lru_cache(9)\n"
	for request, want := range map[string]string{
		"drop @login_required":                  cache,
		"login_required is not needed":          cache,
		"it should no longer need a login":      cache,
		"stop caching":                          login,
		"remove the cache decorator":            login,
		"remove the decorators":                 "",
		"去掉装饰器":                                 "",
		"":                                      login + cache,
		"remove the debug print from login":     login + cache,
		"log each login":                        login + cache,
		"add type annotations":                  login + cache,
		"add a retry decorator":                 login + cache,
		"remove the loop and keep decorators":   login + cache,
		"simplify, don't remove login_required": login + cache,
	} {
		t.Run(request, func(t *testing.T) {
			t.Parallel()
			got, err := rewritten(t, "a.py", login+cache+"def f():\n    $0old()\n", request, "def f():\n    new()")
			OK(t, err)
			Equal(t, got, want+"def f():\n    new()\n")
		})
	}
}

func TestAnAttributeCanGoWhileItsCommentStays(t *testing.T) {
	t.Parallel()
	got, err := rewritten(t, "a.rs", "/// Doc.\n#[inline]\nfn f() { $0old(); }\n", "do not inline it", "fn f() { new(); }")
	OK(t, err)
	Equal(t, got, "/// Doc.\nfn f() { new(); }\n")
}

func TestADecoratorMayGiveWayToAnotherFormOfIt(t *testing.T) {
	t.Parallel()
	got, err := rewritten(t, "a.py", "@lru_cache(None)\n@guard\ndef f(): $0a()\n", "modernise", "@cache\ndef f(): a()")
	OK(t, err)
	Equal(t, got, "@cache\n@guard\ndef f(): a()\n")
}

func TestADecoratorWithNoSurePlaceIsARemoval(t *testing.T) {
	t.Parallel()
	_, err := rewritten(t, "a.py", "@guard\ndef f(a): $0a()\n", "split it", "def g(b): b()\ndef h(c): c()")
	Equal(t, tool.IsRemoval(err), true)
	Contains(t, err, "removes the decorator guard of f")
}
