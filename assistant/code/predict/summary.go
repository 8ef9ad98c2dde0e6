package predict

import (
	"cmp"
	"slices"

	"aiserve/assistant/code/resolve"
	"aiserve/extractors"
)

// summary is what prediction needs from one version of a file. It is cached with the file's outline.
type summary struct {
	declarations []declared // in the order of the text, each before its members
	passages     []passage
	postings     []posting // sorted
	accesses     []access
}

// declared is what is known of a declaration without looking at any other file.
type declared struct {
	symbol     *extractors.Symbol
	name       key
	result     key // the name of its type or its result
	stems      []key
	signature  []key // the other names in its signature
	parent     int   // the index of the declaration around it, or -1
	usesAtHome int   // how many passages of its own file name it
	private    bool
	static     bool
	documented bool
}

// passage is a function, or a stretch of the code between functions.
type passage struct {
	extractors.Span
	function *extractors.Symbol // may be nil
	keys     []key              // its names in each of their forms, and the stems of the function's name; sorted
}

// posting says that a passage holds a key. The key is in its high half, so that postings sort by key.
type posting uint64

func (p posting) key() key     { return key(p >> 32) }
func (p posting) passage() int { return int(uint32(p)) }

// access counts the occurrences of "qualifier.name" in a file. The qualifier may be empty.
type access struct {
	qualifier, name string
	count           int
	first           int // the offset of the first
}

// passageBytes is the length at which the code between functions is divided.
const passageBytes = 1500

func summaryOf(file *extractors.File) *summary { return extractors.Derived(file, summarise) }

func summarise(file *extractors.File) *summary {
	s := &summary{}
	s.readPassages(file)
	for i := range s.passages {
		each := &s.passages[i]
		slices.Sort(each.keys)
		each.keys = slices.Clone(slices.Compact(each.keys))
		for _, k := range each.keys {
			s.postings = append(s.postings, posting(k)<<32|posting(i))
		}
	}
	slices.Sort(s.postings)
	s.declare(file, file.Symbols, -1)
	return s
}

// readPassages divides the names of a file among its passages. It passes over the imports.
func (s *summary) readPassages(file *extractors.File) {
	var functions []*extractors.Symbol
	for symbol := range file.All() {
		if symbol.Kind == extractors.Function && symbol.HasBody() {
			functions = append(functions, symbol)
		}
	}
	imports, accesses := file.Imports, map[[2]string]int{}
	for w := range wordsIn(file, extractors.Span{End: len(file.Text)}) {
		for len(functions) > 0 && functions[0].End <= w.offset {
			functions = functions[1:]
		}
		for len(imports) > 0 && imports[0].End <= w.offset {
			imports = imports[1:]
		}
		if len(imports) > 0 && imports[0].Start <= w.offset {
			continue
		}
		var function *extractors.Symbol
		if len(functions) > 0 && functions[0].Start <= w.offset {
			function = functions[0]
		}
		s.passageFor(function, w.offset).add(w)
		if !w.member {
			continue
		}
		i, seen := accesses[[2]string{w.qualifier, w.name}]
		if !seen {
			i, s.accesses = len(s.accesses), append(s.accesses, access{qualifier: w.qualifier, name: w.name, first: w.offset})
			accesses[[2]string{w.qualifier, w.name}] = i
		}
		s.accesses[i].count++
	}
}

// passageFor returns the passage that a word belongs to, and begins one if need be.
func (s *summary) passageFor(function *extractors.Symbol, offset int) *passage {
	if n := len(s.passages); n > 0 {
		if last := &s.passages[n-1]; last.function == function && (function != nil || offset < last.Start+passageBytes) {
			return last
		}
	}
	next := passage{Span: extractors.Span{Start: offset, End: offset}, function: function}
	if function != nil {
		next.keys = stemsOf(function.Name)
	}
	s.passages = append(s.passages, next)
	return &s.passages[len(s.passages)-1]
}

func (p *passage) add(w word) {
	p.End = w.offset + len(w.name)
	if p.function != nil && w.name == p.function.Name && !w.member {
		return // a declaration is not a use
	}
	p.keys = append(p.keys, w.key())
	if w.qualifier != "" {
		p.keys = append(p.keys, hashOf(w.name).after(hashOf(w.qualifier)))
	}
}

func (s *summary) declare(file *extractors.File, symbols []*extractors.Symbol, parent int) {
	for _, symbol := range symbols {
		if symbol.Name == "" || symbol.Kind == extractors.Extension || symbol.Required() {
			s.declare(file, symbol.Members, -1)
			continue
		}
		name := hashOf(symbol.Name)
		each := declared{
			symbol: symbol, name: name, stems: stemsOf(symbol.Name), parent: parent,
			usesAtHome: len(s.holding(name)) + len(s.holding(name.asMember())),
			private:    resolve.Private(file, symbol), static: slices.Contains(file.Modifiers(symbol), "static"),
			documented: file.Comment(symbol).Count() > 0,
		}
		if result := resultName(symbol.Type); result != "" {
			each.result = hashOf(result)
		}
		for w := range wordsIn(file, headingOf(file, symbol)) {
			if w.name != symbol.Name && !slices.Contains(each.signature, hashOf(w.name)) {
				each.signature = append(each.signature, hashOf(w.name))
			}
		}
		s.declarations = append(s.declarations, each)
		s.declare(file, membersOf(file, symbol), len(s.declarations)-1)
	}
}

// membersOf returns a symbol's members in the order of the text, with the fields that only its
// constructor's assignments create. If the language names no constructor, it is taken to be the first method.
func membersOf(file *extractors.File, symbol *extractors.Symbol) []*extractors.Symbol {
	traits := file.Language.Traits
	at := slices.IndexFunc(symbol.Members, func(member *extractors.Symbol) bool {
		return member.Kind == extractors.Function && member.HasBody() && (traits.ConstructorMethod == "" || member.Name == traits.ConstructorMethod)
	})
	if at < 0 || symbol.Kind != extractors.Type || traits.DeclaredFieldsOnly || traits.ImplicitSelf {
		return symbol.Members
	}
	members := slices.Clone(symbol.Members)
	for _, field := range file.Analyze(symbol.Members[at].Span).Fields {
		if !slices.ContainsFunc(members, func(member *extractors.Symbol) bool { return member.Name == field.Name }) {
			members = append(members, field)
		}
	}
	slices.SortStableFunc(members, func(a, b *extractors.Symbol) int { return a.Start - b.Start })
	return members
}

// headingOf is the span of a declaration's signature. It leaves out the rest of a long value.
func headingOf(file *extractors.File, symbol *extractors.Symbol) extractors.Span {
	const longest = 400
	return extractors.Span{Start: symbol.Start, End: symbol.Start + min(longest, len(file.Heading(symbol)))}
}

// resultName is the name of a type, of the first type in a tuple, or of what a value is made by.
func resultName(e *extractors.Expr) string {
	switch {
	case e == nil:
		return ""
	case e.LastName() != "":
		return e.LastName()
	case e.X == nil && len(e.Args) > 0:
		return resultName(e.Args[0])
	}
	return resultName(e.X)
}

// holding returns the postings of a key.
func (s *summary) holding(k key) []posting {
	first, _ := slices.BinarySearch(s.postings, posting(k)<<32)
	end := first
	for end < len(s.postings) && s.postings[end].key() == k {
		end++
	}
	return s.postings[first:end]
}

// indexOf returns the position of a symbol among the declarations, or -1.
func (s *summary) indexOf(symbol *extractors.Symbol) int {
	i, _ := slices.BinarySearchFunc(s.declarations, symbol.Start, func(d declared, start int) int { return cmp.Compare(d.symbol.Start, start) })
	for ; i < len(s.declarations) && s.declarations[i].symbol.Start == symbol.Start; i++ {
		if s.declarations[i].symbol == symbol {
			return i
		}
	}
	return -1
}
