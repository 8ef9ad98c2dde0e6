package assistant_test

import (
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	twoFunctions = "-- a.py --\nimport os\n\ndef g():\n    return 0\n\ndef f():\n    return $01\n"
	oneInGo      = "-- a.go --\npackage a\n\nfunc f() int {\n\treturn $01\n}\n"
	oneLineOfTwo = "-- a.js --\nfunction g() {}\nfunction f() {\n  a = 1;\n$0  b = 2;\n$1}\n"
)

func TestAReplyThatHoldsMoreThanItsTargetIsPutInItsPlaces(t *testing.T) {
	t.Parallel()
	for name, test := range map[string][3]string{
		"the whole file":                {twoFunctions, "import os\ndef g():\n    return 0\ndef f():\n    return 2", "import os\ndef g():\n    return 0\ndef f():\n    return 2\n"},
		"a neighbour as it is":          {twoFunctions, "def g():\n    return 0\n\ndef f():\n    return 2", "import os\n\ndef g():\n    return 0\n\ndef f():\n    return 2\n"},
		"an overload":                   {"-- A.java --\nclass A {\n  void f() {}\n  void g() {$0}\n}\n", "void g() {}\nvoid f(int n) {}", "class A {\n  void f() {}\n  void g() {}\n  void f(int n) {}\n}\n"},
		"imports into a file with none": {"-- a.py --\ndef f(): $0pass\n", "import os\n\nimport mine\n\n\ndef f(): os", "import os\n\nimport mine\n\n\ndef f(): os\n"},
		"an import in an indented script": {
			"-- a.svelte --\n<script>\n\timport a from 'a';\n\n\tlet n = 0;\n\tfunction f() {\n\t\t$0a();\n\t}\n</script>\n", "import b from 'b';\n\nfunction f() {\n\tb();\n}",
			"<script>\n\timport a from 'a';\n\timport b from 'b';\n\n\tlet n = 0;\n\tfunction f() {\n\t\tb();\n\t}\n</script>\n",
		},
		"a script's first import": {
			"-- a.svelte --\n<script>\n  let n = 0;\n  function f() {\n    $0n++;\n  }\n</script>\n", "import b from 'b';\n\nfunction f() {\n  b();\n}",
			"<script>\n  import b from 'b';\n\n  let n = 0;\n  function f() {\n    b();\n  }\n</script>\n",
		},
		"a file name and a new name":      {twoFunctions, "a.py\ndef h():\n    return 2", "import os\n\ndef g():\n    return 0\n\ndef h():\n    return 2\n"},
		"an old and a new import":         {twoFunctions, "import os\nimport re\n\ndef f():\n    return 2", "import os\nimport re\n\ndef g():\n    return 0\n\ndef f():\n    return 2\n"},
		"the target commented out":        {twoFunctions, "# def f():\n#     return 1", "import os\n\ndef g():\n    return 0\n\n# def f():\n#     return 1\n"},
		"an import below the docstring":   {"-- a.py --\n\"\"\"Doc.\"\"\"\n\ndef g(): pass\n\ndef f(): $0pass\n", "import re\ndef f(): re", "\"\"\"Doc.\"\"\"\n\nimport re\n\ndef g(): pass\n\ndef f(): re\n"},
		"an import in a selection":        {"-- a.py --\ndef f():\n$0    a = 1$1\n", "import re\na = re", "def f():\n    import re\n    a = re\n"},
		"the function around a selection": {oneLineOfTwo, "function f() {\n  a = 1;\n  b = 3;\n}", "function g() {}\nfunction f() {\n  a = 1;\n  b = 3;\n}\n"},
		"an old and a new require": {
			"-- a.js --\nconst a = require('a');\nfunction g() {}\nfunction f() {$0}\n", "const a = require('a');\nconst b = require('b');\nfunction f() { b }",
			"const a = require('a');\nconst b = require('b');\nfunction g() {}\nfunction f() { b }\n",
		},
		"a package clause and an import": {
			"-- a.go --\npackage a\n\nfunc g() {}\n\nfunc f() {$0}\n", "package a\n\nimport \"os\"\n\nfunc f() { os.Exit(1) }",
			"package a\n\nimport \"os\"\n\nfunc g() {}\n\nfunc f() { os.Exit(1) }\n",
		},
		"a group of imports": {
			"-- a.go --\npackage a\n\nimport \"os\"\n\nfunc g() {}\n\nfunc f() {$0}\n", "import (\n\t\"io\"\n\t\"os\"\n)\n\n// New.\nfunc f() {}",
			"package a\n\nimport \"os\"\nimport (\n\t\"io\"\n)\n\nfunc g() {}\n\n// New.\nfunc f() {}\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, test[0], modeltest.Code("", test[1]))
			s.at(s.Marked, "/edit change it")
			Equal(t, s.Read(strings.Fields(test[0])[1]), test[2])
		})
	}
}

func TestAReplyOfTheWrongExtentOrShapeGoesBackForRepair(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ files, command, reply, fault string }{
		{twoFunctions, "/refactor", "def g():\n    return 5\n\ndef f():\n    return 2", "repeats g"},
		{twoFunctions, "/refactor", "x = 2\nreturn x", "leaves out the declaration of f"},
		{twoFunctions, "/refactor", "def f():\n    x = 2\n      return x", "syntax error to a.py, near line 8"},
		{"-- a.py --\nclass A:\n    x = 1\n    def f(self): $0pass\n", "/refactor", "class A:\n    def f(self): return", "repeats A"},
		{oneLineOfTwo, "/refactor", "function f() {\n  b = 3;\n}", "repeats f"},
		{oneInGo, "/doc", "// f gives one.", "leaves out the declaration of f"},
		{oneInGo, "/doc", "// f gives two.\nfunc f() int {\n\treturn 2\n}", `changes the line "return 1"`},
		{oneInGo + "-- a_test.go --\npackage a\n\nfunc TestOld() {}\n", "/test", "package a\n\nfunc TestNew() {}", "TestOld"},
		{"-- a.json --\n{\n$0\"a\": 1$1\n}\n", "/refactor", `"a": 2,`, "syntax error to a.json, near line 3"},
		{"-- a.toml --\n$0a = 1$1\n", "/refactor", "a = two", "syntax error to a.toml, near line 1"},
	} {
		t.Run(test.fault, func(t *testing.T) {
			t.Parallel()
			s := start(t, test.files, modeltest.Code("", test.reply), modeltest.Say("No."))
			s.at(s.Marked, test.command)
			Contains(t, s.model.Last().Question(), "That cannot be applied", test.fault)
			Equal(t, len(s.asked), 0)
		})
	}
}

func TestDocumentationMayReplaceDocumentation(t *testing.T) {
	t.Parallel()
	const documented = "def f(a):  # trailing\n    \"\"\"New.\"\"\"\n\n    return a\n"
	s := start(t, "-- a.py --\ndef f(a):\n    \"\"\"Old,\n    and long.\"\"\"\n    return $0a\n", modeltest.Code("", documented))
	s.at(s.Marked, "/doc")
	Equal(t, s.Read("a.py"), documented)
}

func TestACommentThatAReplyForgetsStays(t *testing.T) {
	t.Parallel()
	const one, two = "func f() int {\n\treturn 1\n}\n", "func f() int {\n\treturn 2\n}\n"
	for name, test := range map[string]struct{ marked, command, reply, want string }{
		"forgotten":                    {"// Old.\n$0" + one, "/refactor", two, "// Old.\n" + two},
		"forgotten below a new import": {"// Old.\n$0" + one, "/refactor", "import \"os\"\n\n" + two, "import \"os\"\n\n// Old.\n" + two},
		"replaced":                     {"// Old.\n$0" + one, "/refactor", "// New.\n" + two, "// New.\n" + two},
		"forgotten by /doc":            {"// Old.\n$0" + one, "/doc", one, "// Old.\n" + one},
		"removed as asked":             {"// Old.\n$0" + one, "/edit drop the comment", one, one},
		"selected":                     {"$0// Old.\n" + one + "$1", "/edit as I selected it", two, two},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, "-- a.go --\npackage a\n\n"+test.marked+"\nvar last int\n", modeltest.Code("go", strings.TrimSpace(test.reply)))
			s.at(s.Marked, test.command)
			Equal(t, s.Read("a.go"), "package a\n\n"+test.want+"\nvar last int\n")
		})
	}
}
