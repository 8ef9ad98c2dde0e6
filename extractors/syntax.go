package extractors

import (
	"slices"
	"strings"
	"sync"
	"time"
	"unique"
	"weak"
)

// Syntax is a node of a whole syntax tree, copied out of tree-sitter. It is never changed, so it is safe for concurrent use.
type Syntax struct {
	Span
	Kind, Field string // as the grammar names them
	Parent      *Syntax
	Children    []*Syntax // the named ones, without comments
	Tokens      []string  // the keywords and operators among its children
	Tree        *SyntaxTree
}

// SyntaxTree is the whole syntax of one file.
type SyntaxTree struct {
	File     *File
	Root     *Syntax
	comments []Span
}

// Text is the code of n, or "" for nil.
func (n *Syntax) Text() string {
	if n == nil {
		return ""
	}
	return n.Tree.File.Text[n.Start:n.End]
}

// Is reports whether n is of one of these kinds. Nil is of none.
func (n *Syntax) Is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// Has reports whether a keyword or an operator is among n's children.
func (n *Syntax) Has(token string) bool { return n != nil && slices.Contains(n.Tokens, token) }

// All lists n's children. Nil has none.
func (n *Syntax) All() []*Syntax {
	if n == nil {
		return nil
	}
	return n.Children
}

// Get finds the first child in a field, or nil.
func (n *Syntax) Get(field string) *Syntax {
	for _, child := range n.All() {
		if child.Field == field {
			return child
		}
	}
	return nil
}

// Find finds the first child of one of these kinds, or nil.
func (n *Syntax) Find(kinds ...string) *Syntax {
	for _, child := range n.All() {
		if child.Is(kinds...) {
			return child
		}
	}
	return nil
}

// At gives the child at a position, or nil. A negative position counts from the end.
func (n *Syntax) At(i int) *Syntax {
	children := n.All()
	if i < 0 {
		i += len(children)
	}
	if i < 0 || i >= len(children) {
		return nil
	}
	return children[i]
}

// Above finds the nearest ancestor of one of these kinds, or nil.
func (n *Syntax) Above(kinds ...string) *Syntax {
	for n != nil {
		if n = n.Parent; n.Is(kinds...) {
			break
		}
	}
	return n
}

// Descend finds the innermost node that holds span.
func (n *Syntax) Descend(span Span) *Syntax {
	for {
		i, _ := slices.BinarySearchFunc(n.Children, span.End, func(child *Syntax, end int) int { return child.End - end })
		if i == len(n.Children) || !n.Children[i].Contains(span) {
			return n
		}
		n = n.Children[i]
	}
}

// Syntax gives the file's whole tree, or nil if it has no language or takes too long to parse.
func (f *File) Syntax() *SyntaxTree {
	if f.Language == nil {
		return nil
	}
	cache := &f.wholeTree
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.tree != nil {
		cache.expiry.Reset(syntaxLifetime)
	} else if cache.tree = f.copySyntax(); cache.tree != nil {
		// The timer must not keep alive a file that its owner has let go of.
		file := weak.Make(f)
		cache.expiry = time.AfterFunc(syntaxLifetime, func() {
			if f := file.Value(); f != nil {
				f.wholeTree.drop()
			}
		})
	}
	return cache.tree
}

// syntaxLifetime is how long an unused tree is kept. It is some twenty times the size of its text,
// and the questions that need it come in bursts.
const syntaxLifetime = time.Minute

type syntaxCache struct {
	mu     sync.Mutex
	tree   *SyntaxTree
	expiry *time.Timer
}

func (c *syntaxCache) drop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tree = nil
}

func (f *File) copySyntax() (copied *SyntaxTree) {
	f.Language.parse(f.code, 0, func(root *node) {
		copied = &SyntaxTree{File: f}
		copied.Root = &Syntax{Span: root.Span, Kind: f.Language.kindOf(root.raw), Tree: copied}
		copied.copyChildren(copied.Root, root.tree, 0)
		regroupOperands(copied.Root)
	})
	return copied
}

// copyChildren copies what is below the cursor, and leaves the cursor where it was.
func (s *SyntaxTree) copyChildren(parent *Syntax, from *tree, depth int) {
	const maxNesting = 1000 // so that code which walks the tree may recurse
	cursor := from.cursor
	if depth > maxNesting || !cursor.GoToFirstChild() {
		return
	}
	defer cursor.GoToParent()
	for more := true; more; more = cursor.GoToNextSibling() {
		raw := cursor.CurrentNode()
		span := from.trimmed(int(raw.StartByte()), int(raw.EndByte()))
		text := from.source[span.Start:span.End]
		switch kind := from.language.kindOf(raw); {
		case text == "" || kind == "" && len(text) == 1 && strings.Contains(`,;:.(){}[]"'`, text):
		case text[0] == '/' && raw.IsExtra() && !raw.IsError():
			s.comments = append(s.comments, span)
		case kind == "":
			parent.Tokens = append(parent.Tokens, text)
		default:
			child := &Syntax{Span: span, Kind: kind, Field: unique.Make(cursor.CurrentFieldName()).Value(), Parent: parent, Tree: s}
			parent.Children = append(parent.Children, child)
			s.copyChildren(child, from, depth+1)
		}
	}
}
