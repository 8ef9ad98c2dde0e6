package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/predict"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// example is one candidate in one round.
type example struct {
	features []float32
	used     bool
	weight   float32 // how many candidates it stands for
}

type project struct {
	root  string
	index *index.Index
}

func openProject(root string) project {
	root, err := filepath.Abs(root)
	if err != nil {
		log.Fatal(err)
	}
	p := project{workspace.RealPath(root), &index.Index{}}
	for !p.index.Status().Ready {
		p.snapshot(workspace.Editor{}).CatchUp()
	}
	return p
}

func (p project) snapshot(editor workspace.Editor) *index.Snapshot {
	return p.index.Peek(context.Background(), workspace.NewView(editor, p.root, "", nil))
}

// tally counts the declarations of other files that the removed code uses.
type tally struct{ cuts, needed, candidates, top int }

// topCount is about how many signatures fit in 3,500 tokens.
const topCount = 150

func (t tally) String() string {
	return fmt.Sprintf("%d cuts need %d declarations; %d%% are ranked, %d%% in the first %d",
		t.cuts, t.needed, 100*t.candidates/max(1, t.needed), 100*t.top/max(1, t.needed), topCount)
}

// examples cuts functions that are drawn at random. Larger files are drawn more often.
func (p project) examples(model *predict.Model, cuts int, random *rand.Rand) (examples []example, total tally) {
	const bytesPerDraw, mostDraws, cutsPerDraw = 8 << 10, 6, 3
	var draws []string
	for _, file := range p.snapshot(workspace.Editor{}).Files() {
		if file.Language != nil && file.IsText() && index.Prominence(file) >= 0.5 && (!index.IsTest(file.Path) || random.IntN(5) == 0) {
			draws = append(draws, slices.Repeat([]string{file.Path}, min(mostDraws, 1+file.Size()/bytesPerDraw))...)
		}
	}
	random.Shuffle(len(draws), func(i, j int) { draws[i], draws[j] = draws[j], draws[i] })
	for _, name := range draws {
		for range cutsPerDraw {
			if cut, ok := p.draw(name, random); ok && total.cuts < cuts {
				examples = append(examples, p.observe(cut, model, random, &total)...)
			}
		}
		if total.cuts == cuts {
			break
		}
	}
	return examples, total
}

// cut is a file in which one function ends early.
type cut struct {
	path, text string
	cursor     int
	used       map[identity]bool // by the code that was removed; true if nothing before the cursor names it
}

// identity tells a declaration in both versions of a file.
type identity struct{ path, name, heading string }

func identify(d resolve.Declaration) identity {
	return identity{d.Source.Path, d.Name, d.Holder() + d.Source.Heading(d.Symbol)}
}

// draw removes a function's whole body, or half of the time its body from some line on.
func (p project) draw(name string, random *rand.Rand) (c cut, ok bool) {
	const shortest, longest = 6, 100
	files := p.snapshot(workspace.Editor{})
	source := files.Source(name)
	if source == nil {
		return c, false
	}
	functions := slices.DeleteFunc(slices.Collect(source.All()), func(s *extractors.Symbol) bool {
		lines := source.LinesOf(extractors.Span{Start: source.BodyStart(s), End: s.End}).Count()
		return s.Kind != extractors.Function || !s.HasBody() || lines < shortest || lines > longest
	})
	if len(functions) == 0 {
		return c, false
	}
	function := functions[random.IntN(len(functions))]
	body := extractors.Lines{First: source.Line(source.BodyStart(function)) + 1, Last: source.LinesOf(function.Span).Last}
	if len(strings.TrimSpace(source.LineText(body.Last))) <= len("end") {
		body.Last-- // the line that closes the function stays
	}
	if random.IntN(2) == 0 {
		body.First += random.IntN(body.Count())
	}
	removed := source.Trim(source.SpanOf(body))
	c = cut{name, source.Text[:removed.Start] + source.Text[removed.End:], removed.Start, map[identity]bool{}}
	if random.IntN(3) == 0 {
		c = withoutUnusedImports(c, source)
	}
	elsewhere := false
	for _, use := range resolve.New(files).Uses(source, removed) {
		fresh := !strings.Contains(source.Text[function.Start:removed.Start], use.Name)
		c.used[identify(use.Declaration)], elsewhere = fresh, elsewhere || fresh && use.Source != source
	}
	return c, elsewhere
}

// withoutUnusedImports drops the lines that import only what the removed code needed. People often
// write the code first, and leave its imports to the editor.
func withoutUnusedImports(c cut, source *index.Source) cut {
	preamble := source.Preamble()
	if len(preamble) == 0 || source.SpanOf(preamble[len(preamble)-1]).End >= c.cursor {
		return c
	}
	rest := c.text[source.SpanOf(preamble[len(preamble)-1]).End:]
	for _, run := range slices.Backward(preamble) {
		for line := run.Last; line >= run.First; line-- {
			text := source.LineText(line)
			names := slices.DeleteFunc(slices.Clone(source.Imports), func(i extractors.Import) bool { return !holdsWord(text, i.As) })
			balanced := strings.Count(text, "(")+strings.Count(text, "{") == strings.Count(text, ")")+strings.Count(text, "}")
			if balanced && len(names) > 0 && !slices.ContainsFunc(names, func(i extractors.Import) bool { return i.As == extractors.Everything || holdsWord(rest, i.As) }) {
				span := source.SpanOf(extractors.Lines{First: line, Last: line})
				c.text, c.cursor = c.text[:span.Start]+c.text[span.End:], c.cursor-len(text)
			}
		}
	}
	return c
}

func holdsWord(text, word string) bool {
	for range resolve.Occurrences(text, word) {
		return true
	}
	return false
}

// observe ranks the candidates at a cut. It keeps the features of every one that is used, and of a sample of the rest.
func (p project) observe(c cut, model *predict.Model, random *rand.Rand, total *tally) (examples []example) {
	const leastSampled = 0.01
	uri := workspace.URIOf(filepath.Join(p.root, c.path))
	files := p.snapshot(workspace.Editor{}.Open(workspace.Document{URI: uri, Text: c.text}))
	names := map[string]bool{}
	for each := range c.used {
		names[each.name] = true
	}
	ranker := predict.Ranker{Model: model, Observe: func(d resolve.Declaration, features []float32) {
		if names[d.Name] {
			if _, used := c.used[identify(d)]; used {
				examples = append(examples, example{slices.Clone(features), true, 1})
				return
			}
		}
		probability, _ := model.Forward(features)
		if rate := min(1, leastSampled+5*probability); random.Float32() < rate { // the likely ones teach the most
			examples = append(examples, example{slices.Clone(features), false, 1 / rate})
		}
	}}
	ranked := ranker.Rank(files, resolve.New(files), predict.TypingAt(files, c.path, "", c.text, c.cursor)).Predictions
	total.cuts++
	for each, fresh := range c.used {
		if !fresh || each.path == c.path {
			continue
		}
		total.needed++
		if rank := slices.IndexFunc(ranked, func(p predict.Prediction) bool { return p.Name == each.name && identify(p.Declaration) == each }); rank >= 0 {
			total.candidates++
			if rank < topCount {
				total.top++
			}
		}
	}
	return examples
}
