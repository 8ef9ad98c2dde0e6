package extractors

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Declaration is anything that can carry decorators. Unlike a Symbol it may be local, or a parameter.
type Declaration struct {
	Name, Kind string
	Parameters string
	Subject    int // where the decorators that lead it end, and the rest starts
	Decorators []Decorator
	Members    []*Declaration
}

// Decorator is a decorator, an annotation, an attribute, or one of Go's directives.
type Decorator struct {
	Span
	Name string // without its qualifier and arguments
}

var (
	decoratorKinds = newSet("decorator annotation marker_annotation attribute_item attribute_group attribute_list attribute_declaration")
	// These hold a declaration together with its decorators.
	decoratedKinds = newSet("decorated_definition export_statement")
	// A declaration's kind has one of these endings in every grammar.
	declarationEndings = []string{"declaration", "definition", "item", "parameter", "variant", "constant", "signature", "_spec", "class"}

	decoratorName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?://(?:go:|lint:)?|@|#?!?\[+)\s*(?:\w*(?:\.|::?|\\)\s*)*(\w+)`)
	})
	directive = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^//(?:[a-z0-9]+:[a-z0-9]|export |extern |line |nolint\b| ?\+[a-z])`)
	})
)

// Declarations returns the tree of the declarations that span touches. Its root is the file itself,
// which has its own decorators only if span is near its top.
func (f *File) Declarations(span Span) *Declaration {
	file := &Declaration{}
	if f.Language != nil {
		code, offset := f.Language.standalone(f.code, f.statementsAround(span))
		f.Language.parse(code, offset, func(root *node) {
			file.Decorators, file.Members = f.ownDecorators(root), f.declarationsIn(root, span, 0)
		})
	}
	return file
}

// DecoratorsOf returns the decorators of a symbol, in order.
func (f *File) DecoratorsOf(symbol *Symbol) []Decorator {
	for d := f.Declarations(Span{symbol.Start, symbol.Start}); len(d.Members) > 0; {
		d = d.Members[len(d.Members)-1]
		if d.Name == symbol.Name && d.Subject >= symbol.Start {
			return d.Decorators
		}
	}
	return nil
}

// statementsAround returns the top-level statements that span touches, and the statements before them that
// declare nothing. Some grammars make a statement of each attribute.
func (f *File) statementsAround(span Span) Span {
	part := Span{0, len(f.code)}
	if f.Broken {
		return part
	}
	if last := slices.IndexFunc(f.statements, func(s Span) bool { return s.End > span.End }); last >= 0 {
		part.End = f.statements[last].End
	}
	for _, statement := range slices.Backward(f.statements) {
		if statement.End < span.Start && slices.ContainsFunc(f.Symbols, func(s *Symbol) bool { return s.Overlaps(statement) }) {
			part.Start = statement.End
			break
		}
	}
	return part
}

// ownDecorators finds those of the whole file: Rust's inner attributes, and Go's directives above the package clause.
func (f *File) ownDecorators(root *node) (found []Decorator) {
	for _, attribute := range root.all("#inner_attribute_item") {
		found = append(found, newDecorator(attribute.Span, attribute.text()))
	}
	if clause := root.one("#package_clause"); clause != nil {
		found = f.directivesIn(Lines{0, f.Line(clause.Start) - 1})
	}
	return found
}

func (f *File) declarationsIn(n *node, span Span, depth int) (found []*Declaration) {
	var leading []Decorator // some grammars put them beside what they decorate
	for _, kid := range n.children() {
		if decoratorKinds[kid.kind] {
			if !isDeclaration(n) {
				leading = append(leading, decoratorsOf(kid)...)
			}
			continue
		}
		if kid.Overlaps(span) && depth < maxDepth {
			if declaration, inner := f.declaration(kid, leading); declaration != nil {
				declaration.Members = f.declarationsIn(inner, span, depth+1)
				found = append(found, declaration)
			} else {
				found = append(found, f.declarationsIn(kid, span, depth+1)...)
			}
		}
		leading = nil
	}
	return found
}

func isDeclaration(n *node) bool {
	return slices.ContainsFunc(declarationEndings, func(ending string) bool { return strings.HasSuffix(n.kind, ending) })
}

// declaration reads n, if it declares something. It also returns the node that holds its members.
func (f *File) declaration(n *node, leading []Decorator) (*Declaration, *node) {
	d := &Declaration{Subject: n.Start, Decorators: leading}
	for n != nil && decoratedKinds[n.kind] {
		d.Decorators = append(d.Decorators, decoratorsOf(n)...)
		n = n.one("definition|declaration|value")
	}
	if n == nil || !isDeclaration(n) {
		return nil, nil
	}
	d.Name, d.Kind, d.Parameters = declaredName(n), n.kind, n.one("parameters").text()
	d.Decorators = append(d.Decorators, decoratorsOf(n)...)
	if f.Language == golangLanguage {
		d.Decorators = f.directivesAbove(n.Start)
	}
	for _, decorator := range d.Decorators {
		if decorator.Start == d.Subject {
			d.Subject = len(f.Text) - len(strings.TrimLeft(f.Text[decorator.End:], " \t\n"))
		}
	}
	return d, n
}

func declaredName(n *node) string {
	const inner = "name|declarator|pattern|property|#variable_declaration|#variable_declarator|#var_spec|#const_spec|#type_spec|#property_element"
	name := n.one(inner + "|type|0")
	for name.one(inner) != nil {
		name = name.one(inner)
	}
	if n.kind == "impl_item" {
		return n.one("trait").text() + " " + name.text()
	}
	return cmp.Or(name.one("#variable_name"), name).text()
}

// decoratorsOf returns n if it is a decorator, or else those among its children and modifiers.
func decoratorsOf(n *node) (found []Decorator) {
	if decoratorKinds[n.kind] && n.one("#attribute_group") == nil {
		return []Decorator{newDecorator(n.Span, n.text())}
	}
	for _, kid := range n.children() {
		if decoratorKinds[kid.kind] || kid.kind == "modifiers" {
			found = append(found, decoratorsOf(kid)...)
		}
	}
	return found
}

func newDecorator(span Span, text string) Decorator {
	if match := decoratorName().FindStringSubmatch(text); match != nil {
		return Decorator{span, match[1]}
	}
	return Decorator{span, text}
}

// directivesAbove finds Go's directives in the comment above offset. The grammar takes them for comments.
func (f *File) directivesAbove(offset int) []Decorator {
	own := f.Line(offset)
	if offset != f.starts()[own]+len(f.indentAt(offset)) {
		return nil
	}
	return f.directivesIn(Lines{f.commentStart(&Symbol{Span: Span{offset, offset}}), own - 1})
}

func (f *File) directivesIn(lines Lines) (found []Decorator) {
	for line := lines.First; line <= lines.Last; line++ {
		if span := f.Trim(f.SpanOf(Lines{line, line})); directive().MatchString(f.TextOf(span)) {
			found = append(found, newDecorator(span, f.TextOf(span)))
		}
	}
	return found
}
