package workflow

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

// stage prints, reads a file as its name, and lets a command fail until it has run three times.
type stage struct {
	printed, patterns []string
	runs              int
	files             []string
}

func (*stage) Announce(string) {}

func (s *stage) Perform(_ context.Context, action Action) (string, error) {
	switch action.Type {
	case Print:
		s.printed = append(s.printed, action.Text["text"])
	case Run:
		if s.runs++; s.runs < 3 {
			return fmt.Sprint("failure ", s.runs), Failf("exit status 1")
		}
	case SQL:
		return "", errors.New("refused")
	}
	return action.Text["path"] + action.Text["prompt"], nil
}

func (s *stage) Files(_ context.Context, pattern string, _ int) ([]string, error) {
	s.patterns = append(s.patterns, pattern)
	return s.files, nil
}

func play(t *testing.T, text string, given Values, files ...string) (*stage, error) {
	t.Helper()
	w, err := Parse("w.yaml", text, given)
	OK(t, err)
	s := &stage{files: files}
	return s, w.Run(t.Context(), s)
}

func TestEveryFaultIsReportedWithItsLine(t *testing.T) {
	t.Parallel()
	_, err := Parse("w.yaml", `naem: broken
vars:
  needed:
steps:
  - {type: read_fiel, path: a, var: code}
  - type: ai_call
    promt: |
      Look at {{ code }}
      and {{ coed }}
    var: report
  - {type: write_file, path: b}
  - type: print
    text: {{ report }}
  - {type: run, command: "echo 'open"}
  - {type: repeat, until: "report is done", max: 99, steps: [{type: print, text: "{{ a | b }}"}]}
  - {type: for_each, files: "[a", steps: [{type: read_file, path: x, var: inner}]}
  - {type: print, text: "{{ inner }}", text: again}
  - {tpye: print, text: "{{ report }}"}
  - just text
  - type: run
    command: ! grep x y
    if: !report.ok
`, Values{"neded": "x"})
	faults, _ := errors.AsType[*Faults](err)
	want := []string{
		`1 "naem": did you mean name?`, `1 "neded" was given, but the workflow has no such variable: did you mean needed?`, "3 needed has no default",
		`5 did you mean read_file?`, `7 did you mean prompt?`, "9 coed has no value here: did you mean code?", "11 write_file needs content",
		"13 put it in quotes", "14 not valid shell", "15 is no variable", "15 is no condition", "15 from 1 to 20", "16 no valid pattern",
		"17 given twice", "18 did you mean type?", "19 key: value", "21 starts with !", "22 starts with !",
	}
	if len(faults.List) != len(want) {
		t.Fatal(err)
	}
	for i, fault := range faults.List {
		line, message, _ := strings.Cut(want[i], " ")
		Contains(t, fmt.Sprint("line ", fault.Line, ": ", fault.Message), "line "+line+":", message)
	}
}

func TestFilesThatAreNoWorkflow(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"":                              "w.yaml:1: the file is empty",
		"- a":                           "key: value",
		"name: a\nsteps: []":            "w.yaml:2: steps must be a list",
		"name: a\nsteps:\n\t- b":        "w.yaml:3: from here on, this is not valid YAML",
		"steps:\n\t- b":                 "not tabs",
		"steps: [a]\n---\nsteps: [b]\n": "w.yaml:2: a file holds one workflow",
		"steps: &s [{type: repeat, until: true, steps: *s}]":                              "deep at most",
		"steps: [&a {type: print, text: x}" + strings.Repeat(", *a", 200) + "]":           "200 steps at most",
		strings.Repeat("#", maxFileBytes+1):                                               "256 KB at most",
		"steps: [{type: for_each, files: a, var: b, steps: [{type: print}]}]":             "collect and var go together",
		"steps: [{type: for_each, files: a, steps: []}, {type: print, text: '{{file}}'}]": "file has no value here",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			_, err := Parse("w.yaml", text, nil)
			Contains(t, err, want)
		})
	}
}

func TestValuesAreNeverExpandedAgain(t *testing.T) {
	t.Parallel()
	s, err := play(t, `
Vars: {a: default, b: "{{ a }}", n: 007}
Steps:
  - {Type: Read-File, path: "{{a}}", var: c}
  - {type: print, text: '{{ b }} {{ c }} {{ n }} {{ "{{" }} a }} {{{ n }}}'}
  - {type: for_each, files: "{{ a }}/*.go", steps: [{type: print, text: "{{ file }}"}]}
`, Values{"a": "{{ b }}*"}, "{{ a }}.go")
	OK(t, err)
	Equal(t, s.printed, []string{"{{ a }} {{ b }}* 007 {{ a }} {007}", "{{ a }}.go"})
	Equal(t, s.patterns, []string{`\{\{ b \}\}\*/*.go`})
}

func TestConditions(t *testing.T) {
	t.Parallel()
	values := Values{"yes": "true", "no": "False\n", "blank": " ", "text": "looks good\n", "sly": `x" or "1`, "notes": "1", "t.ok": "true"}
	for source, want := range map[string]bool{
		"yes": true, "no": false, "blank": false, "not blank": true, "notes": true, "{{ t.ok }}": true, "t.ok == true": true, "notes == 1": true,
		`text == "looks good"`: true, `{{ text }} != 'looks good'`: false, `text contains "good"`: true, `not text contains "bad"`: true,
		"yes or no and no": true, "no or yes AND no": false, `sly == "x"`: false, `text contains "a or b"`: false, "unset": false,
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			c, err := parseCondition(source)
			OK(t, err)
			if c.holds(values) != want {
				t.Errorf("%s is not %v", source, want)
			}
		})
	}
	for _, source := range []string{"", "a ==", "a b", `a == "b`, "a and", "(a)", "a = b", "not"} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			if _, err := parseCondition(source); err == nil {
				t.Errorf("%q was accepted", source)
			}
		})
	}
}

func TestRepeatSeesItsLastRoundAndIsBounded(t *testing.T) {
	t.Parallel()
	const text = `
steps:
  - type: repeat
    until: tests.ok
    max: %d
    steps:
      - {type: print, text: "[{{ tests }}]"}
      - {type: run, command: check, var: tests, continue_on_error: %v}
  - {type: print, text: done}
`
	s, err := play(t, fmt.Sprintf(text, 5, true), nil)
	OK(t, err)
	Equal(t, s.printed, []string{"[]", "[failure 1]", "[failure 2]", "done"})
	_, err = play(t, fmt.Sprintf(text, 2, true), nil)
	Equal(t, err.Error(), "step 1 (repeat, line 3): after round 2, the last, this is still false: tests.ok")
	_, err = play(t, fmt.Sprintf(text, 5, false), nil)
	Equal(t, err.Error(), "step 1.2 (run, line 8): exit status 1")
	_, err = play(t, "steps: [{type: sql, query: x, continue_on_error: yes}]", nil)
	Contains(t, err, "refused")
}

func TestEachFileStartsAfresh(t *testing.T) {
	t.Parallel()
	s, err := play(t, `
steps:
  - type: for_each
    files: [a, b]
    as: f
    steps: [{type: read_file, path: "{{ f }}", var: code, if: f == "a"}]
    collect: "{{ f }}={{ code }};"
    var: all
  - {type: print, text: "{{ all }}"}
`, nil, "b", "a")
	OK(t, err)
	Equal(t, s.printed, []string{"a=a;b=;"})
}

func TestLimitsOfARun(t *testing.T) {
	t.Parallel()
	many := make([]string, maxFiles+1)
	for i := range many {
		many[i] = fmt.Sprint(i)
	}
	loop := func(steps string) string { return "[{type: for_each, files: x, steps: " + steps + "}]" }
	for _, each := range []struct {
		steps string
		files int
		want  string
	}{
		{loop("[{type: print, text: a}]"), 0, "no file"},
		{loop("[{type: print, text: a}]"), maxFiles + 1, "more than 200 files"},
		{loop(loop("[{type: print, text: a}]")), 50, "2000 steps"},
		{loop(loop("[{type: ai_call, prompt: a}]")), 50, "200 times"},
		{`[{type: repeat, until: false, max: 20, steps: [{type: read_file, path: "x{{a}}{{a}}{{a}}", var: a}]}]`, 0, "past 16 MB"},
	} {
		t.Run(each.want, func(t *testing.T) {
			t.Parallel()
			_, err := play(t, "steps: "+each.steps, nil, many[:each.files]...)
			Contains(t, err, each.want)
		})
	}
}

func TestAValueIsOnePieceOfTextInAnyQuotes(t *testing.T) {
	t.Parallel()
	const value = "a  b'; touch x; \"$(touch y)\" `touch z` * \\ $HOME\nEOF\n{{ v }}"
	for command, want := range map[string]string{
		`printf %s {{ v }}`: value, `printf %s "<{{ v }}>"`: "<" + value + ">", `printf %s '$<{{ v }}>'`: "$<" + value + ">",
		`printf %s $'\t{{ v }}\t'`: "\t" + value + "\t", `printf %s "$(printf %s '{{ v }}')"`: value, "cat <<EOF\n'{{ v }}'\nEOF": "'" + value + "'\n",
		`x={{ v }}; printf %s "$x{{ v }}" # it's {{ v }}`: value + value, `sh -c 'printf %s "$1"' sh {{ v }}`: value, `printf %s "\${{ v }}"`: "$" + value,
		`[[ {{ v }} == "{{ v }}" ]] && cat <<< {{ v }}`: value + "\n", "printf %s \"`printf %s {{ v }}`\"": value, `export X={{ v }}; printenv X`: value + "\n",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			template, _, _ := parseTemplate(command)
			script, err := parseScript(template)
			OK(t, err)
			shell := exec.Command("bash", "-c", script.Line)
			shell.Env, err = script.environment(Values{"v": value})
			OK(t, err)
			shell.Dir, shell.Env = t.TempDir(), append(shell.Env, "PATH="+os.Getenv("PATH"))
			output, err := shell.CombinedOutput()
			made, _ := os.ReadDir(shell.Dir)
			if string(output) != want || err != nil || len(made) > 0 {
				t.Errorf("%s, as %s, gave %q, %v and made %v", command, script.Line, output, err, made)
			}
		})
	}
}

func TestAValueIsRefusedWhereAShellWouldEvaluateIt(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		"{{ v }}", `"{{ v }}" x`, "echo $(( {{ v }} ))", "[[ {{ v }} -eq 1 ]]", "[[ -v {{ v }} ]]", "a[{{ v }}]=1", "echo ${a:{{ v }}}", "let {{ v }}",
		"eval echo {{ v }}", `sh -c "echo {{ v }}"`, `xargs /bin/bash -ec 'echo {{ v }}'`, "declare -i n={{ v }}", "export {{ v }}",
		"echo ${{ v }}", `echo \{{ v }}`, "cat <<'EOF'\n{{ v }}\nEOF", "echo {{ v }} \U000F0000",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			template, _, _ := parseTemplate(command)
			if script, err := parseScript(template); err == nil {
				t.Errorf("%s was accepted as %s", command, script.Line)
			}
		})
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"a {{ b }} c", `{{ "{{" }}`, "{{{a}}}", "echo '{{a}}' \"{{a}}\" <<E\n{{a}}\nE", `not a contains "b" or c`} {
		f.Add(seed, "{{ a }}")
	}
	f.Fuzz(func(t *testing.T, source, value string) {
		if c, err := parseCondition(source); err == nil {
			c.holds(Values{"a": value})
		}
		template, line, err := parseTemplate(source)
		if err != nil {
			Equal(t, line <= strings.Count(source, "\n"), true)
			return
		}
		_, _ = parseScript(template)
		// A value adds its own length at each use, whatever it holds.
		empty, _ := template.render(nil, asItIs)
		one, _ := template.render(Values{"a": "x"}, asItIs)
		full, _ := template.render(Values{"a": value}, asItIs)
		Equal(t, len(full), len(empty)+(len(one)-len(empty))*len(value))
		if !strings.Contains(source, "{{") {
			Equal(t, full, source)
		}
	})
}

func FuzzParse(f *testing.F) {
	examples, _ := filepath.Glob("../../../examples/workflows/*.yaml")
	for _, path := range examples {
		text, _ := os.ReadFile(path)
		f.Add(string(text))
	}
	f.Add("steps: &s [{type: repeat, until: true, steps: *s}]")
	f.Add("steps: [{type: for_each, files: [a], collect: '{{file}}', var: b, steps: [{type: run, command: 'ls {{file}}', if: not file}]}]")
	f.Fuzz(func(t *testing.T, text string) {
		w, err := Parse("w.yaml", text, nil)
		if faults, ok := errors.AsType[*Faults](err); ok {
			Equal(t, len(faults.List) > 0 && faults.List[0].Line >= 1, true)
			return
		}
		Equal(t, strings.Count(w.Plan(), "\n") >= len(w.All()), true)
		_ = w.Run(t.Context(), &stage{files: []string{"a", "b"}})
	})
}
