// Package extractors turns source text into plain data: declarations, imports, the names
// that a span uses, and the lines worth showing. It is the only owner of tree-sitter and
// knows nothing of files, editors or models. Text must be UTF-8 with "\n" line endings.
package extractors

import (
	"iter"
	"slices"
	"strings"
	"sync"
)

// MaxParseBytes is the size past which text is treated as plain lines.
const MaxParseBytes = 2 << 20

// File is the outline of one version of a text. It is safe for concurrent use.
type File struct {
	Text      string
	Language  *Language // nil for plain text
	Namespace string    // the package that the whole file declares itself in
	Symbols   []*Symbol
	Imports   []Import
	Broken    bool // it has syntax errors

	code        string // Text as the grammar sees it: see mask.go
	namespaceAt int    // the offset of the package clause
	statements  []Span // the top-level statements, for finding what an edit touched
	errorSpans  []Span // the top-level statements that contain syntax errors

	lines     lazy[[]int]
	names     lazy[map[string][]*Symbol]
	wholeTree syntaxCache
	analyses  sync.Map // Span to *Analysis
	derived   sync.Map // see Derived
}

// Span is a half-open range of byte offsets.
type Span struct{ Start, End int }

// Contains reports whether inner lies wholly inside s.
func (s Span) Contains(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

// Overlaps reports whether the spans share a byte or touch.
func (s Span) Overlaps(other Span) bool { return s.Start <= other.End && other.Start <= s.End }

func (s Span) moved(by int) Span { return Span{s.Start + by, s.End + by} }

// Kind says what a symbol declares.
type Kind uint8

// The kinds of symbol.
const (
	Variable Kind = iota
	Function
	Type
	Namespace
	Extension // adds members to a type declared elsewhere, like Rust's impl
)

// Symbol is one declaration.
type Symbol struct {
	Span
	Name      string
	Kind      Kind
	Aliases   []string // its other names, as in "typedef struct tag { } name, *pointer"
	Macro     bool
	Owner     string // the type that it belongs to, when it is declared outside that type
	Qualifier *Expr  // its owner as written, with any path and type arguments
	Open      bool   // its members are visible without naming it
	OwnScope  bool   // its members are in scope inside it, though those of the language's classes are not
	Exported  bool   // it has an export keyword
	Parent    *Symbol
	Members   []*Symbol

	Type     *Expr    // a variable's type or value, a function's result, or the type that a type stands for
	Params   []*Expr  // the types of a function's parameters, or of the fields that have only a position
	Optional int      // how many of the parameters a call may leave out
	Labels   []string // the names by which a call may pass the parameters
	Variadic bool     // a call may repeat the last parameter
	This     *Expr    // the type that a function demands of "this"
	Tags     []string // all that a field may hold, if its type lists strings
	Bases    []*Expr
	Generics []string
	Bounds   map[string][]*Expr // the types that each generic must extend

	headerEnd int  // where the body begins, or 0 with no body
	variant   bool // it is a case of an enum
	group     int  // how far before Start its group, such as "const (", opens
}

// Import binds a name in a file to something that lives elsewhere.
type Import struct {
	Span
	As       string // Everything, when all of Target's members come into scope
	Target   *Expr
	Only     Direction
	Inactive bool // an ordinary build leaves it out, so it counts only where no other import gives the name
}

// Direction limits who sees an imported name. With none, both the file and its importers do.
type Direction uint8

// The directions.
const (
	Inwards Direction = iota + 1
	Outwards
)

// Everything is the name of a wildcard import.
const Everything = "*"

// Default is the name of what a module exports as its own value.
const Default = "default"

// Parse outlines text. With a nil language, or text that is minified, too large or too slow
// to parse, the result has no symbols and is sliced by lines.
func Parse(language *Language, text string) *File {
	if language == nil || len(text) > MaxParseBytes || minified(text) {
		return &File{Text: text}
	}
	file := &File{Text: text, Language: language, code: language.masked(text)}
	if !file.outline(file.code, 0) {
		return &File{Text: text}
	}
	if file.Broken {
		file.recoverDeclarations()
	}
	return file
}

// minified reports whether most of text is in huge lines of many tokens. Such a line is only ever
// shown in part, so its syntax tree would cost hundreds of megabytes for nothing.
func minified(text string) bool {
	const hugeLine, bytesPerSeparator = 64 << 10, 50
	if len(text) < hugeLine {
		return false
	}
	dense := 0
	for line := range strings.Lines(text) {
		if len(line) >= hugeLine && strings.Count(line, ",")+strings.Count(line, ";")+strings.Count(line, " ") > len(line)/bytesPerSeparator {
			dense += len(line)
		}
	}
	return dense > len(text)/2
}

// outline fills f from source, whose first byte stands at offset in f.Text.
func (f *File) outline(source string, offset int) bool {
	return f.Language.parse(source, offset, func(root *node) {
		r := newReader(f.Language, outlineOnly)
		r.readMembers(root)
		f.Symbols, f.Imports, f.Broken = r.top.Members, r.imports, root.raw.HasError()
		f.Namespace, f.namespaceAt = r.namespace, r.namespaceAt
		for _, statement := range root.children() {
			f.statements = append(f.statements, statement.Span)
			if f.Broken && (root.raw.IsError() || statement.raw != nil && statement.raw.HasError()) {
				f.errorSpans = append(f.errorSpans, statement.Span)
			}
		}
	})
}

// All yields every symbol, each before its members.
func (f *File) All() iter.Seq[*Symbol] {
	return func(yield func(*Symbol) bool) { visit(f.Symbols, yield) }
}

func visit(symbols []*Symbol, yield func(*Symbol) bool) bool {
	for _, symbol := range symbols {
		if !yield(symbol) || !visit(symbol.Members, yield) {
			return false
		}
	}
	return true
}

// Named returns the symbols with this name, at any depth.
func (f *File) Named(name string) []*Symbol {
	return f.names.get(func() map[string][]*Symbol {
		names := map[string][]*Symbol{}
		for symbol := range f.All() {
			names[symbol.Name] = append(names[symbol.Name], symbol)
			for _, alias := range symbol.Aliases {
				names[alias] = append(names[alias], symbol)
			}
		}
		return names
	})[name]
}

// MarksExports reports whether the file says what it exports, and so hides the rest.
func (f *File) MarksExports() bool {
	return slices.ContainsFunc(f.Symbols, func(s *Symbol) bool { return s.Exported }) ||
		slices.ContainsFunc(f.Imports, func(i Import) bool { return i.Only == Outwards })
}

// Enclosing returns the innermost symbol whose lines, comment included, hold span, or nil.
func (f *File) Enclosing(span Span) *Symbol {
	var found *Symbol
	for symbols := f.Symbols; ; symbols = found.Members {
		next := f.holder(symbols, span)
		if next == nil {
			return found
		}
		found = next
	}
}

func (f *File) holder(symbols []*Symbol, span Span) *Symbol {
	var byLine *Symbol
	lastLine := f.starts()[f.Line(span.End)]
	for _, symbol := range symbols {
		if symbol.Contains(span) {
			return symbol
		}
		if byLine == nil && symbol.End >= lastLine {
			byLine = symbol
		}
	}
	if byLine == nil || f.commentStart(byLine) > f.Line(span.Start) {
		return nil
	}
	if parent := byLine.Parent; parent != nil && f.Line(parent.Start) == f.Line(byLine.Start) {
		return nil // a position on the parent's first line belongs to the parent
	}
	return byLine
}

// Holder is the name of the type or namespace that s is a member of, or "".
func (s *Symbol) Holder() string {
	if s.Owner == "" && s.Parent != nil {
		return s.Parent.Name
	}
	return s.Owner
}

// HasBody reports whether the declaration holds a body, which a prototype does not.
func (s *Symbol) HasBody() bool { return s.headerEnd > 0 }

// TopLevel reports whether a bare name anywhere in the file can mean s.
func (s *Symbol) TopLevel() bool {
	return s.Owner == "" && s.Kind != Extension && (s.Parent == nil || s.Parent.Open && s.Parent.TopLevel())
}

// FullName is the name with those of its holders, such as "Cart.Total".
func (s *Symbol) FullName() string {
	switch {
	case s.Owner != "":
		return s.Owner + "." + s.Name
	case s.Parent != nil && s.Parent.Name != "":
		return s.Parent.FullName() + "." + s.Name
	}
	return s.Name
}

// NamespaceOf is the dotted name of the package or namespace that holds symbol.
func (f *File) NamespaceOf(symbol *Symbol) string {
	name := ""
	for ; symbol != nil; symbol = symbol.Parent {
		if symbol.Kind == Namespace {
			name = symbol.Name + "." + name
		}
	}
	return strings.Trim(f.Namespace+"."+name, ".")
}

// lazy holds a value that is computed on first use.
type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}
