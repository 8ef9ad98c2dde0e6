package predict

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"aiserve/assistant/code/resolve"
	"aiserve/extractors"
)

// terms gives each key a weight.
type terms map[key]float32

func (t terms) add(weight float32, keys ...key) {
	for _, k := range keys {
		t[k] = max(t[k], weight)
	}
}

// share is the mean weight of keys.
func (t terms) share(keys []key) (total float32) {
	for _, k := range keys {
		total += t[k]
	}
	return total / float32(max(1, len(keys)))
}

// query is what a site says about the code that will be written there.
type query struct {
	name   key
	result key // the name of the function's result type

	nameStems, proseStems, codeStems terms

	signature terms // the names in the function's signature
	prose     terms // the names in its comment and in the instruction
	written   terms // the names in its body; those near the cursor weigh most
	unused    terms // the imported names that nothing in the file uses yet
	inScope   terms // the names in its signature or its body, however they are used
	variables map[string]bool

	asked  terms    // the names in the instruction that are spelled as code
	search []string // the names to look for in other files, the most telling first
	named  []string // the names in the prose that are spelled as code
}

func newQuery(site Site, imports []resolve.Import) *query {
	q := &query{
		nameStems: terms{}, proseStems: terms{}, codeStems: terms{}, signature: terms{}, prose: terms{},
		written: terms{}, unused: terms{}, asked: terms{}, inScope: terms{}, variables: map[string]bool{},
	}
	source, body := site.Source, site.Span
	if function := site.Function; function != nil {
		body.Start = source.BodyStart(function)
		q.readSignature(source.File, function)
		if comment := source.Comment(function); comment.Count() > 0 {
			q.readProse(source.TextOf(source.SpanOf(comment)))
		}
	} else {
		line := source.Line(site.Cursor)
		q.readProse(source.TextOf(source.SpanOf(extractors.Lines{First: line - 3, Last: line})))
	}
	for _, name := range q.readProse(site.Instruction) {
		q.asked.add(1, hashOf(name))
	}
	own := summaryOf(source.File)
	for _, each := range imports {
		if name := hashOf(each.Name); each.Name != extractors.Everything && len(own.holding(name)) == 0 {
			q.unused.add(1, name)
			q.search = append(q.search, each.Name)
		}
	}
	q.readBody(source.File, body, site.Cursor)
	for _, each := range imports {
		if len(each.Declarations)+len(each.Files) > 0 {
			q.search = append(q.search, each.Name)
		}
	}
	return q
}

func (q *query) readSignature(file *extractors.File, function *extractors.Symbol) {
	q.name = hashOf(function.Name)
	if result := resultName(function.Type); result != "" {
		q.result = hashOf(result)
	}
	q.nameStems.add(1, stemsOf(function.Name)...)
	q.search = append(q.search, function.Name)
	if holder := function.Holder(); holder != "" {
		q.search = append(q.search, holder)
		q.codeStems.add(1, stemsOf(holder)...)
	}
	for w := range wordsIn(file, headingOf(file, function)) {
		if w.name != function.Name {
			q.signature.add(1, hashOf(w.name), w.key())
			q.note(w, 1)
		}
	}
}

// readProse returns the names that are spelled as code.
func (q *query) readProse(text string) (names []string) {
	const longest = 2000
	text = text[:min(len(text), longest)]
	q.proseStems.add(1, stemsOf(text)...)
	for at := 0; at < len(text); at++ {
		start := at
		for at < len(text) && inName(text[at]) {
			at++
		}
		if at == start {
			continue
		}
		name := text[start:at]
		q.prose.add(1, hashOf(name))
		if spelledAsCode(text[:start], name, text[at:]) {
			names = append(names, name)
		}
	}
	q.named = slices.Concat(names, q.named)
	return names
}

// spelledAsCode is true of maxRetries, retry(), `retry` and [retry], and of Retry inside a sentence.
func spelledAsCode(before, name, after string) bool {
	inSentence := strings.HasSuffix(before, " ") && len(before) > 1 && inName(before[len(before)-2])
	return len(stemsOf(name)) > 1 || strings.IndexAny(after, "(`]") == 0 || inSentence && len(name) > 2 && unicode.IsUpper(rune(name[0]))
}

func (q *query) readBody(file *extractors.File, body extractors.Span, cursor int) {
	const halfWeightBytes, mostWords = 400, 600
	weight := func(w word) float32 {
		return halfWeightBytes / float32(halfWeightBytes+max(w.offset-cursor, cursor-w.offset))
	}
	words := slices.Collect(wordsIn(file, body))
	slices.SortStableFunc(words, func(a, b word) int {
		return max(a.offset-cursor, cursor-a.offset) - max(b.offset-cursor, cursor-b.offset)
	})
	for _, w := range words[:min(len(words), mostWords)] {
		if q.written[w.key()] == 0 {
			q.note(w, weight(w))
		}
		q.written.add(weight(w), w.key())
		if w.qualifier != "" {
			q.written.add(weight(w), hashOf(w.name).after(hashOf(w.qualifier)))
		}
	}
}

func (q *query) note(w word, weight float32) {
	q.codeStems.add(weight, stemsOf(w.name)...)
	q.variables[w.name] = true
	q.inScope.add(weight, hashOf(w.name))
	if len(w.name) > 3 {
		q.search = append(q.search, w.name)
	}
}

// mix adds up sets of terms, each times its factor.
func mix(parts ...weighted) terms {
	mixed := terms{}
	for _, part := range parts {
		for k, weight := range part.terms {
			mixed[k] += part.factor * weight
		}
	}
	return mixed
}

type weighted struct {
	terms
	factor float32
}

// keys lists the keys in a fixed order, so that sums over them do not vary from run to run.
func (t terms) keys() []key { return slices.Sorted(maps.Keys(t)) }
