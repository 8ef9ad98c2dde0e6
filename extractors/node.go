package extractors

import (
	"context"
	"strings"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
)

// parseTimeout stops the error recovery that some malformed input makes very slow.
const parseTimeout = time.Second

// node is a named syntax node. Its children are fetched from tree-sitter on first use, so
// the bodies that nobody asks about cost nothing.
type node struct {
	Span
	kind, field    string
	parent         *node
	index          int
	tree           *tree
	raw            *sitter.Node
	copied         *Syntax // stands in for raw, in a tree that was parsed earlier
	cachedChildren []*node
	loaded         bool

	visited  bool  // the reader has visited it
	expr     *Expr // the reader's result for it
	exported bool  // it is its module's default export
	expected *Expr // for a function literal, the function type that its context expects
}

type tree struct {
	language *Language
	source   string
	offset   int
	parsed   *sitter.Tree
	cursor   *sitter.TreeCursor
	embedded []*tree // the parts of source that were parsed again
	depth    int     // how many trees it is embedded in
}

// parse calls use with the root of source, with every span moved by offset. No node outlives the call.
func (l *Language) parse(source string, offset int, use func(root *node)) bool {
	root := l.open(source, offset)
	if root == nil {
		return false
	}
	defer root.tree.close()
	use(root)
	return true
}

// open parses source, and returns the root of a tree that the caller must close. It returns nil if parsing took too long.
func (l *Language) open(source string, offset int) *node {
	l.load()
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(l.parser)
	parser.SetOperationLimit(int(parseTimeout.Microseconds()))
	// Several grammars count a missing final newline as an error.
	input := append([]byte(source), '\n')
	if l.misparsed != "" {
		replaceAll(input, l.misparsed, l.misparsed[:len(l.misparsed)-1]+" ")
	}
	if l.mend != nil {
		l.mend(input)
	}
	parsed, err := parser.ParseCtx(context.Background(), nil, input)
	if err != nil {
		return nil
	}
	root := parsed.RootNode()
	t := &tree{language: l, source: source, offset: offset, parsed: parsed, cursor: sitter.NewTreeCursor(root)}
	return &node{Span: Span{offset, offset + len(source)}, tree: t, raw: root}
}

func (t *tree) close() {
	for _, inner := range t.embedded {
		inner.close()
	}
	t.cursor.Close()
	t.parsed.Close()
}

// embed parses text that the grammar left flat, such as a macro's arguments. The result lives as long as t, and may be nil.
func (t *tree) embed(source string, offset int) *node {
	const maxNesting = 6 // each level parses the same text again
	if t.depth >= maxNesting {
		return nil
	}
	root := t.language.open(source, offset)
	if root != nil {
		root.tree.depth = t.depth + 1
		t.embedded = append(t.embedded, root.tree)
	}
	return root
}

// reshape gives n another kind and other children.
func (n *node) reshape(kind string, children []*node) {
	n.kind, n.cachedChildren, n.loaded = kind, children, true
	for i, kid := range children {
		kid.parent, kid.index = n, i
	}
}

// children returns the named children, without comments.
func (n *node) children() []*node {
	if n.loaded {
		return n.cachedChildren
	}
	n.loaded = true
	if n.copied == nil {
		n.fetchChildren()
	}
	for i, kid := range n.copied.All() {
		n.cachedChildren = append(n.cachedChildren, &node{Span: kid.Span, kind: kid.Kind, field: kid.Field, parent: n, index: i, tree: n.tree, copied: kid})
	}
	language := n.tree.language
	if language.regroup != nil {
		language.regroup(n)
	}
	for _, kid := range n.cachedChildren {
		if refine := language.refine[kid.kind]; refine != nil {
			refine(kid)
		}
		if _, declares := language.rules[kid.kind]; language.mask != nil && (declares || language.wrappers[kid.kind]) {
			kid.includeModifiers()
		}
	}
	return n.cachedChildren
}

func (n *node) fetchChildren() {
	cursor := n.tree.cursor
	cursor.Reset(n.raw)
	for more := cursor.GoToFirstChild(); more; more = cursor.GoToNextSibling() {
		raw := cursor.CurrentNode()
		kind := n.tree.language.kindOf(raw)
		if kind == "" {
			continue
		}
		// An empty node is one that the parser made up to get past an error.
		if span := n.tree.trimmed(int(raw.StartByte()), int(raw.EndByte())); span.End > span.Start {
			n.cachedChildren = append(n.cachedChildren, &node{
				Span: span, kind: kind, field: cursor.CurrentFieldName(), parent: n, index: len(n.cachedChildren), tree: n.tree, raw: raw,
			})
		}
	}
}

// trimmed drops the white space that some grammars count as part of a node.
func (t *tree) trimmed(start, end int) Span {
	end = min(end, len(t.source))
	start = min(start, end)
	for start < end && t.source[start] <= ' ' {
		start++
	}
	for start < end && t.source[end-1] <= ' ' {
		end--
	}
	return Span{start, end}.moved(t.offset)
}

func (n *node) text() string {
	if n == nil {
		return ""
	}
	return n.tree.source[n.Start-n.tree.offset : n.End-n.tree.offset]
}

// textBefore is the source up to n, without the white space at its end.
func (n *node) textBefore() string { return strings.TrimSpace(n.tree.source[:n.Start-n.tree.offset]) }

// textAfter is the source after n, without the white space at its start.
func (n *node) textAfter() string { return strings.TrimSpace(n.tree.source[n.End-n.tree.offset:]) }

// unquoted is the text of a string literal or an include path.
func (n *node) unquoted() string { return strings.Trim(n.text(), "\"'`<>") }

// all selects nodes by a path, the notation in which languages are described. Steps are
// joined by ".": a field name, "#kind", "*" (every child), "0" to "9", "$" (the last child),
// "^" (the parent) or "@" (the node itself). "a+b" selects both, and "a|b",
// which binds least, the first that selects anything.
func (n *node) all(path string) []*node {
	if n == nil || path == "" {
		return nil
	}
	if first, rest, ok := strings.Cut(path, "|"); ok {
		if found := n.all(first); len(found) > 0 {
			return found
		}
		return n.all(rest)
	}
	if first, rest, ok := strings.Cut(path, "+"); ok {
		return append(n.all(first), n.all(rest)...)
	}
	step, rest, more := strings.Cut(path, ".")
	found := n.step(step)
	if !more {
		return found
	}
	var deeper []*node
	for _, each := range found {
		deeper = append(deeper, each.all(rest)...)
	}
	return deeper
}

func (n *node) step(step string) (found []*node) {
	switch step {
	case "@":
		return []*node{n}
	case "^":
		if n.parent == nil {
			return nil
		}
		return []*node{n.parent}
	}
	kids := n.children()
	for i, kid := range kids {
		if step == kid.field || step == "*" || step[0] == '#' && step[1:] == kid.kind ||
			step == "$" && i == len(kids)-1 || i < 10 && step[0] == byte('0'+i) {
			found = append(found, kid)
		}
	}
	return found
}

// one is the first node that path selects, or nil.
func (n *node) one(path string) *node {
	if found := n.all(path); len(found) > 0 {
		return found[0]
	}
	return nil
}

// inside reports whether an ancestor, at most levels up, has this kind.
func (n *node) inside(kind string, levels int) bool {
	for n = n.parent; n != nil && levels > 0; n, levels = n.parent, levels-1 {
		if n.kind == kind {
			return true
		}
	}
	return false
}

// rename gives n another kind if condition holds.
func (n *node) rename(condition bool, kind string) {
	if condition {
		n.kind = kind
	}
}

// operator is the text between the two operands of a binary expression.
func (n *node) operator() string {
	left, right := n.one("left"), n.one("right")
	if left == nil || right == nil || right.Start < left.End {
		return ""
	}
	return strings.TrimSpace(n.tree.source[left.End-n.tree.offset : right.Start-n.tree.offset])
}
