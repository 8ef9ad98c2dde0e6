package extractors

import (
	"slices"
	"strings"
)

// rustExpand parses the tokens that a macro is given, which the grammar leaves flat. Most macros take
// expressions, as assert! does, or items, as cfg_if! and thread_local! do.
func rustExpand(n *node) {
	text := n.text()
	if n.parent.kind != "macro_invocation" && n.parent.kind != "macro_branches" || len(text) < 3 {
		return
	}
	inner := text[1 : len(text)-1]
	if strings.HasPrefix(strings.TrimSpace(inner), "if #[") {
		n.kind = "macro_branches"
		return
	}
	if n.parent.kind == "macro_branches" && text[0] != '{' {
		return
	}
	if text[0] != '{' {
		const opening = "const A: T = ["
		if root := n.tree.embed(opening+inner+"];", n.Start+1-len(opening)); root != nil && !root.raw.HasError() {
			n.reshape("macro_arguments", root.all("0.value.*"))
			return
		}
	}
	isItem := func(kid *node) bool { return strings.HasSuffix(kid.kind, "_item") && kid.one("name|type") != nil }
	if root := n.tree.embed(inner, n.Start+1); root != nil && (!root.raw.HasError() || slices.ContainsFunc(root.children(), isItem)) {
		n.reshape("macro_items", root.children())
	}
}

// rustMacroValue guesses what a macro gives. One with a single argument, such as ready! or dbg!, mostly passes it on.
func rustMacroValue(r *reader, n *node) *Expr {
	switch args := r.readAll(n.all("#macro_arguments.*")); {
	case n.one("macro").text() == "vec":
		return &Expr{Op: Container, Args: args[:min(len(args), 1)]}
	case len(args) == 1:
		return args[0]
	}
	return nil
}

// rustTokens reads the paths and field accesses among tokens that are neither expressions nor items.
func rustTokens(r *reader, n *node) *Expr {
	var previous *node
	for _, token := range n.children() {
		if token.kind == "identifier" && previous != nil {
			if gap := strings.TrimSpace(n.text()[previous.End-n.Start : token.Start-n.Start]); gap == "." || gap == "::" {
				token.visited, token.expr = true, r.use(memberOf(previous.expr, bareName(token)), token)
			}
		}
		r.read(token)
		if token.kind == "token_tree" && previous != nil {
			r.markCalled(previous.expr, &CallSite{AnyArgs: true})
			token.expr = apply(Call, previous.expr)
		}
		previous = token
	}
	return nil
}
