package typescript

import (
	"slices"
	"strings"
)

// This file follows the type of a variable, or of a path such as a.b, through the statements before a use.
// Code that cannot be reached gives it the type never.

// flow is the search for one reference's type.
type flow struct {
	*Checker
	key      string // as referenceKey gives it
	root     string // its first name
	variable *node  // the declaration of that name, or nil for "this"
	declared *Type
	isUnsure bool    // a function that cannot be read may have narrowed it
	breaks   []*Type // its types at the breaks of the innermost switch
}

// flowTable holds what the searches share.
type flowTable struct {
	assignments  map[*node]map[string][]*node // for each file, by what they assign to
	loops        map[*node]bool               // those whose assignments are being evaluated
	unreadGuards map[*node]bool               // the references that were passed to a function that cannot be read
}

func newFlowTable() flowTable {
	return flowTable{map[*node]map[string][]*node{}, map[*node]bool{}, map[*node]bool{}}
}

// referenceKey spells a name or a path of members in one way. It is "" for any other expression.
func referenceKey(n *node) string {
	switch n = unwrapped(n); {
	case n.Is("identifier", "this", "shorthand_property_identifier", "shorthand_property_identifier_pattern"):
		return n.Text()
	case n.Is("assignment_expression"):
		return referenceKey(n.Get("left"))
	case n.Is("member_expression"), n.Is("subscript_expression") && n.Get("index").Is("string", "number", "identifier"):
		if object := referenceKey(n.Get("object")); object != "" {
			return object + "." + unquoted(n.At(-1))
		}
	}
	return ""
}

func (c *Checker) flowOf(reference *node, declared *Type) *flow {
	f := &flow{Checker: c, key: referenceKey(reference), declared: declared}
	if f.root, _, _ = strings.Cut(f.key, "."); f.root != "this" && f.root != "" {
		f.variable = c.lookup(reference, f.root, valueSpace).in(valueSpace)
	}
	return f
}

// narrowed gives the type of a reference where it stands.
func (c *Checker) narrowed(reference *node, declared *Type) *Type {
	f := c.flowOf(reference, declared)
	if f.key == "" || reference.Field == "left" && reference.Parent.Is("assignment_expression") {
		return declared
	}
	t := f.at(reference)
	if f.isUnsure {
		c.flows.unreadGuards[reference] = true
	}
	if t == neverType { // That more likely shows a limit of this analysis than dead code.
		return declared
	}
	return t
}

// at gives the type on entering a node.
func (f *flow) at(n *node) *Type {
	parent := n.Parent
	if parent == nil || (isFunction(parent) || parent.Is("class_body")) && !f.reachesInto(parent) {
		return f.declared
	}
	t := f.at(parent)
	switch parent.Kind {
	case "switch_case", "switch_default":
		if n.Field == "body" {
			return f.before(n, f.enterCase(parent, t))
		}
	case "program", "statement_block":
		return f.before(n, t)
	case "if_statement", "ternary_expression":
		if n.Field != "condition" {
			return f.assume(parent.Get("condition"), f.afterExpression(parent.Get("condition"), t), n.Field == "consequence")
		}
	case "binary_expression":
		if op := operator(parent); n.Field == "right" && (op == "&&" || op == "||") {
			return f.assume(parent.Get("left"), f.afterExpression(parent.Get("left"), t), op == "&&")
		}
	case "for_statement", "while_statement", "for_in_statement", "do_statement":
		if t = f.inLoop(parent, t); !parent.Is("do_statement") && (n.Field == "body" || n.Field == "increment") {
			return f.assume(parent.Get("condition"), f.afterExpression(parent.Get("condition"), t), true)
		}
	case "try_statement":
		if n.Field != "body" {
			return f.afterAny(parent.Get("body"), t)
		}
	}
	return t
}

// reachesInto reports whether what is known outside a function still holds inside it.
func (f *flow) reachesInto(function *node) bool {
	if immediateCall(function) != nil {
		return true
	}
	if f.key != f.root || f.variable == nil || encloses(function, f.variable) || !isFunctionLiteral(function) {
		return false
	}
	home := f.variable.Above(functionKinds...)
	return !slices.ContainsFunc(f.assignmentsTo(function, f.key), func(target *node) bool {
		return (target.Start > function.Start || target.Above(functionKinds...) != home) && f.isSameVariable(target)
	})
}

func (f *flow) isSameVariable(n *node) bool {
	return f.variable == nil || f.lookup(n, f.root, valueSpace).in(valueSpace) == f.variable
}

// before passes a type through the statements that precede one.
func (f *flow) before(statement *node, t *Type) *Type {
	for _, earlier := range statement.Parent.Children {
		if earlier == statement {
			break
		}
		if f.variable != nil && f.variable.Tree == earlier.Tree && earlier.End <= f.variable.Start && earlier.Field != "value" {
			continue
		}
		if earlier.Is("if_statement") || earlier.Field != "value" && strings.Contains(earlier.Text(), f.root) {
			t = f.after(earlier, t)
		}
	}
	return t
}

// after passes a type through a statement, which may be nil.
func (f *flow) after(n *node, t *Type) *Type {
	if n == nil || t == neverType || !f.enter() {
		return t
	}
	defer f.leave()
	switch n.Kind {
	case "break_statement":
		f.breaks = append(f.breaks, t)
		return neverType
	case "return_statement", "throw_statement", "continue_statement":
		return neverType
	case "statement_block", "else_clause", "switch_case", "switch_default", "export_statement":
		for _, statement := range n.Children {
			t = f.after(statement, t)
		}
		return t
	case "if_statement":
		condition := n.Get("condition")
		t = f.afterExpression(condition, t)
		return f.join(t, f.afterBranch(n.Get("consequence"), f.assume(condition, t, true), t), f.afterBranch(n.Get("alternative"), f.assume(condition, t, false), t))
	case "switch_statement":
		return f.afterSwitch(n, t)
	case "try_statement":
		if handler := n.Get("handler"); handler != nil {
			return f.join(t, f.after(n.Get("body"), t), f.after(handler.Get("body"), f.afterAny(n.Get("body"), t)))
		}
		return f.after(n.Get("body"), t)
	case "for_statement", "while_statement", "for_in_statement", "do_statement":
		if t = f.inLoop(n, t); len(inOwnBody(n, "break_statement")) == 0 && n.Get("condition") != nil {
			return f.assume(n.Get("condition"), t, false)
		}
		return t
	case "lexical_declaration", "variable_declaration":
		if f.key == f.root && f.variable != nil && f.variable.Parent.Parent == n {
			if value := f.variable.Parent.Get("value"); value != nil {
				return f.assigned(value)
			} else if isEvolving(f.variable.Parent) {
				return undefinedType
			}
		}
	case "expression_statement":
		if n.At(0).Is("call_expression") {
			t = f.afterAssertion(n.At(0), t)
		}
	}
	return f.afterExpression(n, t)
}

// afterBranch is after, but also sees a last call that never returns, if the branch has changed the type.
func (f *flow) afterBranch(branch *node, t, outside *Type) *Type {
	last := branch
	for last.Is("statement_block", "else_clause", "expression_statement") {
		last = last.At(-1)
	}
	if t != outside && last.Is("call_expression") && referenceKey(last.At(0)) != "" {
		if calls := f.callSignatures(f.typeOfExpression(last.At(0))); len(calls) == 1 && resultAnnotation(calls[0].node).Text() == "never" {
			return neverType
		}
	}
	return f.after(branch, t)
}

// join gives the type where branches meet, of which the type was outside before them.
func (f *flow) join(outside *Type, branches ...*Type) *Type {
	all := f.union(branches...)
	for _, wide := range []*Type{outside, f.declared} {
		if !wide.isAny() && wide.every(func(part *Type) bool { return slices.Contains(all.alternatives(), part) }) && all.every(func(part *Type) bool {
			return f.mayBeAssignable(part, wide)
		}) {
			return wide
		}
	}
	if all.every(func(part *Type) bool { return slices.Contains(f.declared.alternatives(), part) }) {
		return all
	}
	return f.reducedUnion(all)
}

func (f *flow) afterSwitch(n *node, t *Type) *Type {
	outer := f.breaks
	f.breaks = nil
	falling := neverType
	for _, each := range n.Get("body").All() {
		falling = f.after(each, f.union(falling, f.assumeCase(n, each, t)))
	}
	exits := append(f.breaks, falling)
	if f.breaks = outer; n.Get("body").Find("switch_default") == nil {
		exits = append(exits, f.assumeCase(n, nil, t))
	}
	return f.join(t, exits...)
}

// enterCase gives the type at the start of a case, into which those before it may fall.
func (f *flow) enterCase(wanted *node, t *Type) *Type {
	falling := neverType
	for _, each := range wanted.Parent.Children {
		if falling = f.union(falling, f.assumeCase(wanted.Parent.Parent, each, t)); each == wanted {
			break
		}
		falling = f.after(each, falling)
	}
	return falling
}

// assignmentsIn lists the places in n that assign to the reference or to a holder of it, in order.
func (f *flow) assignmentsIn(n *node) (targets []*node) {
	if n == nil {
		return nil
	}
	for key := f.key; key != ""; key = key[:max(0, strings.LastIndexByte(key, '.'))] {
		for _, target := range f.assignmentsTo(n, key) {
			if n.Contains(target.Span) && target.Above(functionKinds...) == n.Above(functionKinds...) && f.isSameVariable(target) {
				targets = append(targets, target)
			}
		}
	}
	slices.SortFunc(targets, func(a, b *node) int { return a.Start - b.Start })
	return targets
}

// assignmentsTo lists the targets of the assignments to a reference in the file of a node.
func (c *Checker) assignmentsTo(in *node, key string) []*node {
	root := in.Tree.Root
	if c.flows.assignments[root] == nil {
		all := map[string][]*node{}
		walk(root, func(n *node) bool {
			if n.Kind == "assignment_expression" || n.Kind == "augmented_assignment_expression" {
				for _, target := range boundNames(n.Get("left")) {
					all[target.Text()] = append(all[target.Text()], target)
				}
				if target := n.Get("left"); !target.Is("identifier") {
					all[referenceKey(target)] = append(all[referenceKey(target)], target)
				}
			}
			return true
		})
		c.flows.assignments[root] = all
	}
	return c.flows.assignments[root][key]
}

// afterExpression passes a type through the assignments in an expression or a simple statement.
func (f *flow) afterExpression(n *node, t *Type) *Type {
	for _, target := range f.assignmentsIn(n) {
		if branch := target.Above("ternary_expression", "binary_expression"); encloses(n, branch) && !encloses(branch.At(0), target) {
			t = f.join(t, t, f.afterAssignment(target, t))
		} else {
			t = f.afterAssignment(target, t)
		}
	}
	return t
}

func (f *flow) afterAssignment(target *node, t *Type) *Type {
	switch assignment := target.Parent; {
	case referenceKey(target) != f.key || target.Field != "left":
		return f.declared
	case assignment.Is("assignment_expression"):
		return f.assigned(assignment.Get("right"))
	case assignment.Has("??=") || assignment.Has("||="):
		return f.join(t, f.filter(t, mayBeTruthy), f.assigned(assignment.Get("right")))
	}
	return f.declared
}

// assigned gives the type after a value is assigned: those of a declared union that the value may have.
func (f *flow) assigned(value *node) *Type {
	evolves := f.key == f.root && f.variable != nil && isEvolving(f.variable.Parent)
	if !evolves && (f.declared.kind != unionKind || f.variable != nil && value.Parent == f.variable.Parent && value.Parent.Get("type") == nil) {
		return f.declared
	}
	given := f.typeOfExpression(value)
	if evolves {
		return f.widen(given)
	}
	kept := f.filter(f.declared, func(part *Type) bool {
		return given.some(func(each *Type) bool { return f.compare(each, part, tentative) })
	})
	if kept == neverType {
		return f.declared
	}
	return kept
}

// afterAny gives the type after some part of n has run.
func (f *flow) afterAny(n *node, t *Type) *Type {
	all := []*Type{t}
	for _, target := range f.assignmentsIn(n) {
		all = append(all, f.afterAssignment(target, t))
	}
	return f.join(t, all...)
}

// inLoop gives the type at the top of a loop. What the loop assigns may depend on that type, and then adds nothing.
func (f *flow) inLoop(loop *node, t *Type) *Type {
	t = f.after(loop.Get("initializer"), t)
	if len(f.assignmentsIn(loop)) == 0 {
		return t
	} else if f.key != f.root || f.variable == nil || !isEvolving(f.variable.Parent) {
		return f.declared
	}
	if f.flows.loops[loop] {
		return t
	}
	f.flows.loops[loop] = true
	defer delete(f.flows.loops, loop)
	return f.afterAny(loop, t)
}
