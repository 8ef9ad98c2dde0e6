package edit

import (
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
	"aiserve/extractors"
)

func syntaxOf(name string) Syntax { return SyntaxOf(name, extractors.ForPath(name)) }

// replaced puts code in the place of what stands between « and ».
func replaced(name, marked, code string) string {
	before, rest, _ := strings.Cut(marked, "«")
	old, after, _ := strings.Cut(rest, "»")
	return NewSource(before+old+after, syntaxOf(name)).Replace(len(before), len(before)+len(old), code)
}

func TestReplaceFitsCodeToItsPlace(t *testing.T) {
	t.Parallel()
	for name, test := range map[string][4]string{
		"no margin":              {"a.py", "class A:\n«    def f():\n        old\n»x", "def f():\n    new\n", "class A:\n    def f():\n        new\nx"},
		"a trimmed first line":   {"a.py", "class A:\n    «def f():\n        old»\n", "def f():\n        new\n", "class A:\n    def f():\n        new\n"},
		"empty lines around":     {"a.py", "class A:\n    «def f():\n        old»\n", "\n    def f():\n        new\n\n", "class A:\n    def f():\n        new\n"},
		"spaces for tabs":        {"a.go", "{\n\t«if a {\n\t\told\n\t}»\n}", "if b {\n    if c {\n        new\n    }\n}", "{\n\tif b {\n\t\tif c {\n\t\t\tnew\n\t\t}\n\t}\n}"},
		"tabs for spaces":        {"a.js", "«f() {\n  old\n}»", "f() {\n\tnew\n}\n", "f() {\n  new\n}"},
		"part of a line":         {"a.go", "\tx := «a + b» // sum\n", "add(a, b)\n", "\tx := add(a, b) // sum\n"},
		"lines for part of one":  {"a.js", "  x = «old»;\n", "[\n  1,\n]", "  x = [\n    1,\n  ];\n"},
		"selected empty lines":   {"a.txt", "a\n«\nold\n\n»b\n", "new", "a\n\nnew\n\nb\n"},
		"tabs for eight spaces":  {"a.c", "«    if (a)\n\told;»", "    if (a)\n\tnew;", "    if (a)\n\tnew;"},
		"nothing":                {"a.txt", "«»", "new", "new\n"},
		"a docstring":            {"a.py", "«    def f():\n        old»", "def f():\n    '''Doc.\n    More.\n    '''", "    def f():\n        '''Doc.\n        More.\n        '''"},
		"a string at the margin": {"a.py", "«    def f():\n        s = '''\nraw\n'''»", "def f():\n    t = '''\nraw\nmore\n'''", "    def f():\n        t = '''\nraw\nmore\n'''"},
		"a string that the model moved": {
			"a.py", "«    def f():\n        s = '''\n        one\n        '''»", "def f():\n    s = '''\n    one\n    two\n    '''",
			"    def f():\n        s = '''\n        one\n        two\n        '''",
		},
		"a block scalar":        {"a.yml", "a:\n«  b:\n    old: 1»", "b:\n    run: |\n        if a:\n            b", "a:\n  b:\n    run: |\n        if a:\n            b"},
		"inside a heredoc":      {"a.sh", "cat <<EOF\n«  a\n  b»\nEOF\n", "a\n    b", "cat <<EOF\na\n    b\nEOF\n"},
		"a quote in a comment":  {"a.go", "«\told()»", "// a ` here\nnew()\n// and ` here", "\t// a ` here\n\tnew()\n\t// and ` here"},
		"a quote in a pattern":  {"a.js", "«  old()»", "a(/`/)\nb()\nc(/`/)", "  a(/`/)\n  b()\n  c(/`/)"},
		"lifetimes":             {"a.rs", "«  old()»", "a::<'a>('\"')\nb::<'a>(\"\")", "  a::<'a>('\"')\n  b::<'a>(\"\")"},
		"a shift is no heredoc": {"a.rb", "«  old»", "a <<b\nc", "  a <<b\n  c"},
	} {
		t.Run(name, func(t *testing.T) { Equal(t, replaced(test[0], test[1], test[2]), test[3]) })
	}
}

func TestFittingLeavesTheInsideOfStrings(t *testing.T) {
	t.Parallel()
	const inside = "\nif (x) {\n    deep\n        deeper\n\ttab\n"
	for _, test := range [][3]string{
		{"a.go", "s := `", "`"}, {"a.js", "s = `${f(`x`)} \\`", "`"}, {"a.py", `s = r"""`, `"""`},
		{"a.rs", `let s = r#"a"b`, `"#;`}, {"a.rs", `let s = "`, `";`}, {"a.cpp", `s = R"x()"`, `)x";`},
		{"a.cs", `s = @"a""\`, `";`}, {"a.cs", `s = """`, `""";`}, {"A.java", `s = """`, `""";`}, {"a.kt", `s = """`, `"""`},
		{"a.sh", "cat <<'EOF' | wc", "EOF"}, {"a.sh", "cat <<A <<-B\nA", "\tB"}, {"a.sh", "echo $# '", "'"},
		{"a.rb", "s = <<~SQL.strip", "SQL"}, {"a.rb", "s = %q{", "}}"}, {"a.php", "$s = <<<'TXT'", "TXT;"}, {"a.php", `$s = "`, `";`},
		{"a.lua", "s = [==[ ]]", "]==]"}, {"a.pl", `print <<"END";`, "END"}, {"a.tf", "s = <<-EOT", "EOT"}, {"a.html", "<pre>", "</pre>"},
	} {
		t.Run(test[0]+" "+test[1], func(t *testing.T) {
			literal := test[1] + inside + test[2]
			Equal(t, replaced(test[0], "«\tf {\n\t\told\n\t}»", "f {\n    "+literal+"\n    g\n}"), "\tf {\n\t\t"+literal+"\n\t\tg\n\t}")
		})
	}
}
