package extractors

import (
	"cmp"
	"strings"
)

// maxDepth bounds recursion on absurdly nested input.
const maxDepth = 400

// outlineOnly is the span of a reader that wants the outline only.
var outlineOnly = Span{-2, -1}

// reader walks one syntax tree as its language describes. It reads declarations everywhere,
// and every node inside span.
type reader struct {
	language *Language
	span     Span
	depth    int

	top        Symbol
	holder     *Symbol          // receives the declarations being read; nil in a function's body
	functions  []*openFunction  // the functions being read, outermost first
	localTypes map[*Symbol]bool // the classes and object literals that are in no outline
	scopes     []map[string]binding
	scopeIDs   []int // each scope's number, in the order in which scopes began
	scopeCount int
	free       map[string][]capture

	imports     []Import
	namespace   string
	namespaceAt int
	analysis    Analysis
}

type binding struct {
	expr     *Expr
	imported bool

	unguarded *Expr // what it may hold if no type guard counts; nil if that is expr
	fixed     bool  // it has a declared type, which no assignment changes
	copied    bool  // it is a variable of an outer scope, as a guard has narrowed it
}

// openFunction is a function that is being read.
type openFunction struct {
	*Symbol
	expected *Expr // the type that the code around it demands of it
	returns  []*Expr
}

// capture is a name that a closure used while it was unbound.
type capture struct {
	expr  *Expr
	scope int // the number of the last scope that had begun
}

func newReader(language *Language, span Span) *reader {
	r := &reader{language: language, span: span, free: map[string][]capture{}, localTypes: map[*Symbol]bool{}}
	r.holder = &r.top
	return r
}

// inSpan reports whether n must be read in full, and not only for its declarations.
func (r *reader) inSpan(n *node) bool { return n.Overlaps(r.span) }

// readMembers reads the declarations and imports among n's children.
func (r *reader) readMembers(n *node) {
	for _, kid := range n.children() {
		_, declares := r.language.rules[kid.kind]
		switch kind := kid.kind; {
		case r.language.namespaces[kind]:
			r.namespace, r.namespaceAt = dottedText(kid.one("name|$")), kid.Start
		case declares || r.language.imports[kind] != nil:
			r.read(kid)
		case (r.language.wrappers[kind] || r.language.containers[kind] || kind == errorKind) && r.depth < maxDepth:
			r.depth++
			r.readMembers(kid)
			r.depth--
		case r.inSpan(kid):
			r.asLocal(func() { r.read(kid) })
		}
	}
}

// read returns what n means, reading it at most once.
func (r *reader) read(n *node) *Expr {
	if n == nil {
		return nil
	}
	if n.visited || r.depth >= maxDepth {
		return n.expr
	}
	n.visited = true
	r.depth++
	defer func() { r.depth-- }()
	if first, opens := r.language.scopes[n.kind]; opens && r.inSpan(n) {
		defer r.openScope()()
		r.readAll(n.all(first))
	}
	if path, ok := r.language.receivers[n.kind]; ok && r.inSpan(n) {
		defer r.openScope()()
		r.addReceiver(apply(Instance, r.read(n.one(path))))
	}
	for _, label := range n.all(r.language.labels[n.kind]) {
		label.visited = true
	}

	if rule, ok := r.language.rules[n.kind]; ok {
		n.expr = r.declare(n, rule)
	} else if imports := r.language.imports[n.kind]; imports != nil {
		r.addImports(n, imports(n))
		return nil
	} else if form := r.language.forms[n.kind]; form != nil {
		n.expr = form(r, n)
	} else if r.language.returns[n.kind] {
		r.addReturn(n.one("0"))
	}
	r.readRest(n)
	return n.expr
}

// readRest reads the children that n's own rule or form did not read.
func (r *reader) readRest(n *node) {
	if r.inSpan(n) {
		r.asLocal(func() { r.readAll(n.children()) })
	}
}

func (r *reader) readAll(nodes []*node) []*Expr {
	exprs := make([]*Expr, len(nodes))
	for i, n := range nodes {
		exprs[i] = r.read(n)
	}
	return exprs
}

// asLocal runs work, and keeps its declarations out of the outline.
func (r *reader) asLocal(work func()) { r.withHolder(nil, work) }

func (r *reader) withHolder(holder *Symbol, work func()) {
	outer := r.holder
	r.holder = holder
	work()
	r.holder = outer
}

func (r *reader) addImports(n *node, imports []Import) {
	for _, each := range imports {
		each.Span = n.Span
		if len(r.functions) > 0 {
			r.use(each.Target, n) // a trait may be imported only for its methods
		}
		if len(r.functions) == 0 || each.As == Everything {
			r.imports = append(r.imports, each)
		} else {
			r.scopes[len(r.scopes)-1][each.As] = binding{expr: each.Target, imported: true}
		}
	}
}

// addReturn records a value that the innermost function returns.
func (r *reader) addReturn(value *node) {
	if value == nil || len(r.functions) == 0 {
		return
	}
	function := r.functions[len(r.functions)-1]
	value.expected = cmp.Or(function.Type, apply(Call, function.expected))
	result := r.read(value)
	function.returns = append(function.returns, result)
	if result != nil && len(r.functions) == 1 {
		r.analysis.Returns = append(r.analysis.Returns, result)
	}
}

func (r *reader) use(e *Expr, at *node) *Expr {
	if e != nil && r.span.Contains(at.Span) {
		r.analysis.Uses = append(r.analysis.Uses, Use{at.Span, e})
	}
	return e
}

// openScope starts a scope, and returns the function that ends it.
func (r *reader) openScope() func() {
	r.scopeCount++
	r.scopes, r.scopeIDs = append(r.scopes, map[string]binding{}), append(r.scopeIDs, r.scopeCount)
	return func() { r.scopes, r.scopeIDs = r.scopes[:len(r.scopes)-1], r.scopeIDs[:len(r.scopeIDs)-1] }
}

func (r *reader) lookup(name string) (binding, bool) {
	for i := len(r.scopes) - 1; i >= 0; i-- {
		if bound, ok := r.scopes[i][name]; ok {
			return bound, true
		}
	}
	return binding{}, false
}

func (r *reader) bind(name string, value *Expr) {
	if len(r.scopes) == 0 || value == nil && r.language.selfNames[name] {
		return
	}
	r.scopes[len(r.scopes)-1][name] = binding{expr: value}
	for _, earlier := range r.free[name] {
		if earlier.scope > r.scopeIDs[len(r.scopeIDs)-1] && earlier.expr.Op == Name { // a closure inside this scope meant this variable
			*earlier.expr = Expr{Op: Local, X: value}
		}
	}
}

// implicitReceiver is the name under which a scope holds the values whose members it sees.
const implicitReceiver = "."

// addReceiver brings a value's members into the innermost scope.
func (r *reader) addReceiver(value *Expr) {
	outer, _ := r.lookup(implicitReceiver)
	r.bind(implicitReceiver, anyOf(value, outer.expr))
}

// bareName is a name without the sigil that its uses and its declaration may not share.
func bareName(n *node) string {
	text := n.text()
	if n.kind == "variable_name" || n.kind == "instance_variable" || n.kind == "simple_symbol" {
		text = strings.TrimLeft(text, "$@:")
	}
	// A copy, so that a name which outlives an edit does not keep the old text alive.
	return strings.Clone(text)
}

var separators = strings.NewReplacer("::", ".", `\`, ".", " ", "")

// dottedText is a qualified name with dots between its parts, whatever the language writes.
func dottedText(n *node) string { return strings.Trim(separators.Replace(n.text()), ".") }
