package extractors

// regroupOperands mends the places where TypeScript's grammar lets an operator bind too tightly. It reads
// a && b!.c as (a && b)!.c, and await f<T>() as (await f)<T>().
func regroupOperands(n *Syntax) {
	for _, child := range n.Children {
		regroupOperands(child)
	}
	sinkSuffix(n)
	extendCast(n)
}

// sinkSuffix moves a suffix such as .c or ! down to the last operand of the expression before it.
func sinkSuffix(n *Syntax) {
	loose := n.At(0)
	if !n.Is("non_null_expression", "member_expression", "subscript_expression", "call_expression") ||
		!loose.Is("binary_expression", "unary_expression", "await_expression") || len(loose.Children) == 0 {
		return
	}
	sinkSuffix(rotate(n))
}

// extendCast gives a cast the end of its type. The grammar reads x as a.b.C<T> as (x as a.b).C<T>.
func extendCast(n *Syntax) {
	if !n.Is("member_expression", "instantiation_expression") || !n.At(0).Is("as_expression", "satisfies_expression") ||
		!n.At(0).At(1).Is("nested_type_identifier") || len(n.Children) != 2 {
		return
	}
	typ := rotate(n)
	if typ.Is("instantiation_expression") {
		typ.Kind, typ.At(0).Field = "generic_type", "name"
	} else {
		typ.Kind, typ.At(1).Kind, typ.At(1).Field, typ.At(0).Field = "nested_type_identifier", "type_identifier", "name", "module"
	}
}

// rotate turns suffix(operator(a, b)) into operator(a, suffix(b)), and returns the suffix.
func rotate(n *Syntax) *Syntax {
	// The two nodes trade places, so that n's parent need not change.
	operand, suffix := n.At(0).At(-1), n.At(0)
	n.Kind, suffix.Kind = suffix.Kind, n.Kind
	n.Tokens, suffix.Tokens = suffix.Tokens, n.Tokens
	n.Children, suffix.Children = suffix.Children, n.Children
	n.Children[len(n.Children)-1], suffix.Children[0] = suffix, operand
	operand.Field, suffix.Field = suffix.Field, operand.Field
	suffix.Span = Span{operand.Start, n.End}
	for _, parent := range []*Syntax{n, suffix} {
		for _, child := range parent.Children {
			child.Parent = parent
		}
	}
	return suffix
}
