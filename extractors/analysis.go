package extractors

import (
	"cmp"
	"slices"
	"strings"
)

// Analysis is the result of reading every node in a part of a file.
type Analysis struct {
	Uses    []Use     // in the order of the text
	Returns []*Expr   // the values that the function returns
	Fields  []*Symbol // the fields of the enclosing type that it assigns
	nesting []nestedNode
}

// Use is one mention of something that is not a local variable.
type Use struct {
	Span
	Expr *Expr
}

// nestedNode is a syntax node of several lines, with its children.
type nestedNode struct {
	Span
	parts []Span
}

// maxAnalyzeBytes bounds a close reading, which takes up to 600 bytes of memory for each byte of dense data.
const maxAnalyzeBytes = 256 << 10

// Analyze reads every node of the declarations or statements that span touches. It finds nothing
// if they are too large, as a generated table or a bundle may be.
func (f *File) Analyze(span Span) *Analysis {
	if f.Language == nil {
		return &Analysis{}
	}
	span, parent := f.unitAround(span)
	if span.End-span.Start > maxAnalyzeBytes {
		return &Analysis{}
	}
	if cached, ok := f.analyses.Load(span); ok {
		return cached.(*Analysis)
	}
	before, after := f.parseContext(span, parent)
	r := newReader(f.Language, span)
	f.Language.parse(before+f.code[span.Start:span.End]+after, span.Start-len(before), func(root *node) {
		r.readMembers(root)
		r.recordNesting(root, 0)
	})
	analysis := r.analysis
	for _, field := range analysis.Fields {
		field.Parent = f.Enclosing(field.Span)
	}
	analysis.Uses = slices.DeleteFunc(analysis.Uses, func(use Use) bool { return use.Expr.Op == Local })
	analysis.Uses = append(analysis.Uses, f.maskedUses(span)...)
	slices.SortStableFunc(analysis.Uses, func(a, b Use) int { return cmp.Compare(a.Start, b.Start) })
	f.analyses.Store(span, &analysis)
	return &analysis
}

// unitAround widens span to text that parses when placed alone inside parent.
func (f *File) unitAround(span Span) (unit Span, parent *Symbol) {
	symbol := f.Enclosing(span)
	for symbol != nil && symbol.Parent != nil && (symbol.group > 0 || f.Line(symbol.Start) == f.Line(symbol.Parent.Start)) {
		symbol = symbol.Parent
	}
	if symbol != nil && symbol.group == 0 {
		return symbol.Span, symbol.Parent
	}
	unit = span
	for _, statement := range f.statements {
		if statement.Overlaps(span) {
			unit = Span{min(unit.Start, statement.Start), max(unit.End, statement.End)}
		}
	}
	return unit, nil
}

// parseContext is the least text that must stand around span for it to parse as it does in
// the file: the opening and closing of each parent, with none of their other members.
func (f *File) parseContext(span Span, parent *Symbol) (before, after string) {
	before = f.indentAt(span.Start)
	for ; parent != nil; parent = parent.Parent {
		if parent.headerEnd <= parent.Start {
			continue
		}
		opening := f.indentAt(parent.Start) + f.code[parent.Start:parent.headerEnd]
		if last := lastIndexFunc(parent.Members, func(s *Symbol) bool { return s.variant }); last >= 0 && parent.Members[last].End <= span.Start {
			opening += f.Language.variantsEnd
		}
		before = opening + "\n" + before
		if f.Text[parent.headerEnd-1] == '{' {
			after += "\n};"
		} else if strings.HasSuffix(f.Text[:parent.End], "end") {
			after += "\nend"
		}
	}
	if span.Start > 0 {
		before = f.Language.prelude + before
	}
	return before, after
}

func (f *File) indentAt(offset int) string {
	line := f.Text[f.starts()[f.Line(offset)]:offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// recordNesting records the multi-line nodes that Cut may show in part, outermost first.
func (r *reader) recordNesting(n *node, depth int) {
	if depth >= maxDepth || !r.inSpan(n) || !strings.Contains(n.text(), "\n") {
		return
	}
	if r.span.Contains(n.Span) || depth == 0 {
		parts := make([]Span, 0, len(n.children()))
		for _, kid := range n.children() {
			if r.span.Contains(kid.Span) {
				parts = append(parts, kid.Span)
			}
		}
		r.analysis.nesting = append(r.analysis.nesting, nestedNode{Span{max(n.Start, r.span.Start), min(n.End, r.span.End)}, parts})
	}
	for _, kid := range n.children() {
		r.recordNesting(kid, depth+1)
	}
}

// Declares reports whether code, standing where symbol does, is a declaration of that symbol
// and of nothing else, and whether it has a comment above it.
func (f *File) Declares(code string, symbol *Symbol) (commented, declares bool) {
	before, after := f.parseContext(symbol.Span, symbol.Parent)
	indent := f.indentAt(symbol.Start)
	text := before + strings.ReplaceAll(strings.TrimSpace(code), "\n", "\n"+indent) + after
	placed := Parse(f.Language, text)
	var own []*Symbol
	for each := range placed.All() {
		if each.Start >= len(before) && (each.Parent == nil || each.Parent.Start < len(before)) {
			own = append(own, each)
		}
	}
	if len(own) != 1 || own[0].FullName() != symbol.FullName() || len(placed.Imports) > 0 {
		return false, false
	}
	return own[0].Start > len(before), true
}

func lastIndexFunc[T any](items []T, matches func(T) bool) int {
	for i, item := range slices.Backward(items) {
		if matches(item) {
			return i
		}
	}
	return -1
}
