package edit

import (
	"strings"
	"testing"

	"aiserve/assistant/support/marker"
	. "aiserve/assistant/workspace/workspacetest"
)

const steps = "    reserve(order)\n    if order.gift:\n        wrap(order)\n\n    # Money moves here.\n    charge(order.card)\n    ship(order)\n"

func pay(body string) string { return "def pay(order):\n" + body + "\n\n\ndef last():\n    close()\n" }

var payment = pay("    check(order)\n" + steps + "    return order")

func TestAnyRemarkInThePlaceOfCodeIsAnElision(t *testing.T) {
	t.Parallel()
	for _, remark := range []string{
		"# Keep existing code", "# ... other steps ...", "# 原有代码", "# Reste inchangé", "# snip", "# as you had it", "# TODO", "# (5 lines)",
		"...", "…", "pass", "pass  # etc.", "raise NotImplementedError", "# Two lines\n    # about the order",
	} {
		for place, body := range map[string]string{
			"after a changed line":  "    check(order, True)\n    " + remark + "\n    return order",
			"before a changed line": "    check(order)\n    " + remark + "\n    return order, True",
			"apart from new code":   "    check(order)\n    " + remark + "\n\n    log(order)\n    return order",
			"after new code":        "    check(order)\n    log(order)\n    " + remark + "\n    return order",
		} {
			t.Run(remark+" "+place, func(t *testing.T) {
				found := Elisions(payment, pay(body), syntaxOf("a.py"))
				Equal(t, len(found), 1)
				Equal(t, [2]int{found[0].First, found[0].Last}, [2]int{3, 9})
			})
		}
	}
}

func TestElisionsOfOtherShapes(t *testing.T) {
	t.Parallel()
	const function = "func f() {\n\tif a {\n\t\tone()\n\t}\n\ttwo()\n\tthree()\n}\n"
	for name, test := range map[string][3]string{
		"above new code":        {"a.py", payment, pay("    check(order)\n    # Keep existing code\n    log(order)\n    return order")},
		"dots above new code":   {"a.py", payment, pay("    check(order)\n    # ... und so weiter\n    log(order)\n    return order")},
		"at the end of a block": {"a.py", payment, pay("    check(order)\n    # und so weiter")},
		"a docstring":           {"a.py", payment, pay(`    """The same."""`)},
		"a stub":                {"a.py", payment, "def pay(order): ...\n\n\ndef last():\n    close()\n"},
		"one line":              {"a.go", function, strings.Replace(function, "one()", "// same", 1)},
		"a whole body":          {"a.go", function, "func f() { /* same */ }\n"},
		"dots for a body":       {"a.go", function, "func f() { ... }\n"},
		"a block comment":       {"a.go", function, "func f() {\n\t/*\n\t   like before\n\t*/\n}\n"},
		"after code":            {"a.go", function, "func f() {\n\tzero() // ... rest unchanged\n}\n"},
		"JSX":                   {"a.tsx", "<ul>\n<A/>\n<B/>\n</ul>\n", "<ul>\n{/* items */}\n</ul>\n"},
		"HTML":                  {"a.html", "<ul>\n<li>a\n<li>b\n</ul>\n", "<ul>\n<!-- items -->\n</ul>\n"},
		"YAML":                  {"a.yml", "a: 1\nb: 2\nc: 3\n", "a: 5\n# more keys\n"},
		"SQL":                   {"a.sql", "SELECT\na,\nb,\nc\nFROM t\n", "SELECT\n-- columns\nFROM t\n"},
		"JSON":                  {"a.json", "{\n\"a\": 1,\n\"b\": 2\n}\n", "{\n\"...\": \"...\"\n}\n"},
		"Markdown":              {"a.md", "# A\n\nOne.\n\nTwo.\n\n# B\n", "# A\n\n*[Section as it was]*\n\n# B\n"},
		"in a string":           {"a.go", "s := `\none\ntwo\n`\n", "s := `\n...\n`\n"},
	} {
		t.Run(name, func(t *testing.T) { Equal(t, len(Elisions(test[1], test[2], syntaxOf(test[0]))), 1) })
	}
}

func TestLookalikesOfAnElisionPass(t *testing.T) {
	t.Parallel()
	const loop = "def f(xs):\n    total = 0\n    for x in xs:\n        total += x.price\n    return round(total)\n"
	const function = "func f() {\n\tone() // first\n\ttwo()\n\t// ... existing note\n}\n"
	for name, test := range map[string][3]string{
		"commenting out":          {"a.py", payment, pay("    check(order)\n    # Off for now.\n" + strings.ReplaceAll(steps, "    ", "    # ") + "    return order")},
		"in a block comment":      {"a.go", function, "func f() {\n\t/*\n\tone() // first\n\ttwo()\n\t*/\n}\n"},
		"delegating":              {"a.py", payment, pay("    check(order)\n    # The pipeline does it all.\n    Pipeline().run(order)\n    return order")},
		"a simpler whole":         {"a.py", payment, pay("    # One call is enough...\n    return fulfil(order)")},
		"a comment below":         {"a.py", loop, "def f(xs):\n    total = sum(x.price for x in xs)\n    # Whole cents.\n    return round(total)\n"},
		"the same, simpler":       {"a.py", loop, "def f(xs):\n    # As before, with sum.\n    total = sum(x.price for x in xs)\n    return round(total)\n"},
		"a comment beside":        {"a.py", loop, "def f(xs):\n    return add(xs)  # in C\n"},
		"a new docstring":         {"a.py", loop, "def f(xs):\n    '''Add up.'''\n    return add(xs)\n"},
		"a plain deletion":        {"a.py", payment, pay("    check(order)\n    return order")},
		"a comment on what stays": {"a.py", payment, pay("    check(order)\n    # Ship at once.\n    ship(order)\n    return order")},
		"a reworded comment":      {"a.py", "# Check, then save the order.\ncheck()\nagain()\nput()\n", "# Save the order.\nput()\n"},
		"a move":                  {"a.py", payment, pay("    check(order)\n    # See below.\n    return order") + "\ndef rest(order):\n" + steps},
		"a new empty handler":     {"a.py", loop, "def f(xs):\n    try:\n        return add(xs)\n    except KeyError:\n        pass\n"},
		"silencing a handler":     {"a.py", "try:\n    a()\nexcept E:\n    log()\n", "try:\n    a()\nexcept E:\n    pass\n"},
		"one stub for another":    {"a.py", "def f():\n    pass\n", "def f():\n    ...\n"},
		"only a comment":          {"a.go", function, "// The rest of the code is unchanged.\n" + function},
		"an old remark":           {"a.go", function, "func f() {\n\tall(args...)\n\t// ... existing note\n}\n"},
		"dots in a string":        {"a.go", function, "func f() {\n\tlog(\"Loading the rest of it...\")\n}\n"},
		"a spread":                {"a.js", function, "func f() {\n\t...existing,\n}\n"},
		"a heading":               {"a.md", "One.\nTwo.\nThree.\n", "# Other steps\n"},
		"a directive":             {"a.c", "int a;\nint b;\nint c;\n", "#include \"all.h\"\n"},
	} {
		t.Run(name, func(t *testing.T) { Equal(t, Elisions(test[1], test[2], syntaxOf(test[0])), nil) })
	}
}

func TestOnlyANewMarkerIsRefused(t *testing.T) {
	t.Parallel()
	Contains(t, CheckMarkers("", marker.DroppedResult+"\n"), "aiserve's marker")
	Contains(t, CheckMarkers("a […] b\n", "a […] b\nx := 1 […]\n"), "[…]")
	OK(t, CheckMarkers("a […] b\n", "A […] B\n"))
}
