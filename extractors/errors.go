package extractors

import sitter "github.com/smacker/go-tree-sitter"

// Errors returns the line of each syntax error. A grammar may not know the newest syntax, so
// only a rise in their number shows that an edit broke something.
func (f *File) Errors() (lines []int) {
	if f.Language != nil && f.Language.check != nil {
		lines = f.Language.check(f.Text)
	}
	if !f.Broken || f.Language.partialGrammar {
		return lines
	}
	var visit func(n *sitter.Node, depth int)
	visit = func(n *sitter.Node, depth int) {
		before := len(lines)
		for i := 0; i < int(n.ChildCount()) && depth < maxDepth && !n.IsError(); i++ {
			if child := n.Child(i); child.HasError() {
				visit(child, depth+1)
			}
		}
		if len(lines) == before {
			lines = append(lines, f.Line(int(n.StartByte())))
		}
	}
	f.Language.parse(f.code, 0, func(root *node) { visit(root.raw, 0) })
	return lines
}
