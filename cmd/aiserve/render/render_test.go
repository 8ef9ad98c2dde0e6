package render

import (
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

var (
	styles = regexp.MustCompile("\x1b\\[[0-9;]*m")
	erases = regexp.MustCompile("^(\r|\x1b\\[[0-9]+D)\x1b\\[K")
)

// screen is what a terminal would show: it follows the erasing of tails, and nothing else.
type screen struct {
	*Page
	t       *testing.T
	columns int
	text    string
}

func newScreen(t *testing.T, ability Ability, columns int) *screen {
	s := &screen{t: t, columns: columns}
	s.Page = NewPage(s, ability, func() int { return s.columns })
	return s
}

func (s *screen) Write(data []byte) (int, error) {
	erase := erases.Find(data)
	if erase != nil {
		s.text = s.text[:strings.LastIndex(s.text, "\x00")]
	}
	settled := s.buffer.String()
	s.text = strings.TrimSuffix(s.text, "\x00") + settled + "\x00" + string(data[len(erase)+len(settled):])
	if row := s.text[strings.LastIndexByte(s.text, '\n')+1:]; !strings.HasSuffix(row, "\x00") && Width(row) >= s.columns {
		s.t.Fatalf("the tail passes the end of its row: %q", row)
	}
	return len(data), nil
}

func (s *screen) painted() string { return strings.ReplaceAll(s.text, "\x00", "") }
func (s *screen) plain() string   { return styles.ReplaceAllString(s.painted(), "") }

func drawn(t *testing.T, columns int, pieces ...string) *screen {
	s := newScreen(t, Colour, columns)
	for _, piece := range pieces {
		s.Markdown(piece)
		s.Wait("* waiting")
	}
	s.Gap()
	return s
}

func TestLayout(t *testing.T) {
	t.Parallel()
	rule := strings.Repeat("─", 20)
	for source, want := range map[string]string{
		"\n\n# One\n\n\n\nTwo **three** four `five` six\n\n":   "One\n\nTwo three four five\nsix\n",
		"- one two three four five\n  1. six seven eight nine": "• one two three four\n  five\n  1. six seven eight\n     nine\n",
		"> one two three four five\n>\n> - six":                "│ one two three four\n│ five\n│ \n│ • six\n",
		"一二三四五六七八九十，**十一**的":                                   "一二三四五六七八九\n十，十一的\n",
		"see https://example.com/a/long/path ok":               "see\nhttps://example.com/a/long/path\nok\n",
		"[a](b.md) \\*c\\*":                                    "a (b.md) *c*\n",
		"***\n1.5\n-1\n#tag":                                   rule + "\n1.5\n-1\n#tag\n",
		"  ```\n  a *b* one two three four five\n  \tc":        rule + "\na *b* one two three four five\n\tc\n" + rule + "\n",
		"```md\n```go\na\n```\n```\n*b*":                       "─── md " + rule[21:] + "\n```go\na\n```\n" + rule + "\nb\n",
		"|a|b|\n|-|-|\n|名|one two three four `\\|`|\nc":        "a  │ b\n───┼────────────────\n名 │ one two three\n   │ four |\nc\n",
		"|a|b|\n|-|-|\n|abcdefghijkl|mnopqrstuvwx|":            "a: abcdefghijkl\nb: mnopqrstuvwx\n",
		"|x| is a size": "|x| is a size\n",
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			Equal(t, drawn(t, 21, source).plain(), want)
		})
	}
}

func TestCodeOutsideBackticksKeepsItsMarks(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"__init__ and a_b_c", "2*3*4 and a * b * c", "f(*args, **kwargs)", "*.go and **/*.ts or *.*", "a[i](x.y) [1] `open", `C:\dir\n ~/a ~b`} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			Equal(t, drawn(t, 80, text).painted(), text+"\n")
		})
	}
}

func TestColours(t *testing.T) {
	t.Parallel()
	Contains(t, drawn(t, 80, "**a `b`** *c*\n```go\nreturn 1\n```\n```diff\n-d\n+e\n```").painted(),
		Bold.paint("a"), Style("1;36").paint("b"), italic.paint("c"), magenta.paint("return")+" "+Yellow.paint("1"), Red.paint("-d"), green.paint("+e"), "diff · 2")
}

func TestWhatHasComeIsShownAtOnce(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"H", "One tw", "**bol", "1", "| a |"} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			s := newScreen(t, Colour, 40)
			s.Markdown(text)
			Equal(t, s.plain(), text)
		})
	}
}

func TestAResizeTakesEffectAtTheNextWord(t *testing.T) {
	t.Parallel()
	s := newScreen(t, Colour, 80)
	s.Markdown("one two three ")
	s.columns = 10
	s.Markdown("four five six")
	s.Gap()
	Equal(t, s.plain(), "one two three\nfour five\nsix\n")
}

func TestWithoutColourTheMarksStay(t *testing.T) {
	t.Parallel()
	const text = "# One\n\n**two**\n```go\nreturn\n```\n"
	for _, ability := range []Ability{Dumb, Monochrome} {
		t.Run(fmt.Sprint("ability ", ability), func(t *testing.T) {
			t.Parallel()
			s := newScreen(t, ability, 40)
			s.Markdown(text)
			s.Wait("waiting")
			s.Note(Red, "! ", "three")
			Equal(t, s.painted(), text+"! three\n")
		})
	}
}

func TestADiffHidesNothing(t *testing.T) {
	t.Parallel()
	s := newScreen(t, Colour, 40)
	s.Diff("+a\x1b[2K\r\u009bb\n")
	Equal(t, s.plain(), `+a\x1b[2K\r\u009bb`+"\n")
}

func TestAnyTextCutAnywhereIsDrawnAlikeAndSafely(t *testing.T) {
	t.Parallel()
	parts := strings.Split("a,word, , ,\n,\n,*,**,_,`,```,```go\n,~~,[,](,),a.b,\\,|,|-|\n,- ,1. ,> ,# ,---,\t,中,é,e\u0301,👩‍💻,\x1b[2J,\x1b]0;,\u009b,\r,\a,"+strings.Repeat("long ", 50), ",")
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		var source string
		for range random.IntN(30) {
			source += parts[random.IntN(len(parts))]
		}
		var pieces []string
		for rest := []rune(source); len(rest) > 0; {
			n := min(len(rest), 1+random.IntN(8))
			pieces, rest = append(pieces, string(rest[:n])), rest[n:]
		}
		columns := 2 + random.IntN(60)
		whole, cut := drawn(t, columns, source), drawn(t, columns, pieces...)
		if whole.painted() != cut.painted() {
			t.Fatalf("%q\nwhole: %q\n  cut: %q", pieces, whole.painted(), cut.painted())
		}
		Lacks(t, cut.plain(), "\x1b", "\u009b", "\r", "\a")
		for _, kept := range []string{"word", "中", "long"} {
			if !strings.Contains(source, "```") && !strings.Contains(source, "~~~") && strings.Count(cut.plain(), kept) < strings.Count(source, kept) {
				t.Fatalf("%q lost some %q:\n%s", source, kept, cut.plain())
			}
		}
	}
}

// BenchmarkPiece is the delay that drawing adds to each piece of an answer, half of which is code.
func BenchmarkPiece(b *testing.B) {
	answer := strings.Repeat("Some **prose**, with `code` in it.\n", 100) + "```go\n" + strings.Repeat("func f(a int) int {\n\treturn g(a, \"b\") // c\n}\n\n", 80) + "```\n"
	page, at := NewPage(io.Discard, Colour, func() int { return 80 }), 0
	for b.Loop() {
		end := min(at+5, len(answer))
		page.Markdown(answer[at:end])
		at = end % len(answer)
	}
}
