package extractors

import "strings"

// Expr says where a value or type comes from, in terms that every language shares. Local
// names are already replaced by what they were bound to, so the names left in it belong to
// the file, its imports or the workspace. A nil Expr is unknown.
type Expr struct {
	Op     Op
	Name   string
	N      int
	X      *Expr
	Args   []*Expr
	Symbol *Symbol
	Site   *CallSite // how this Name or Member is called, in a language with overloads; else the call of this Call or Parameter
}

// CallSite is what tells the overloads of a function apart, and shows what its generics stand for.
type CallSite struct {
	Args     []*Expr
	Labels   []string // of the arguments that have one
	AnyArgs  bool     // the arguments are unknown, as in a method reference
	TypeArgs []*Expr
	Expected *Expr // the type that the code around the call demands of its result
}

// Op is what an Expr does.
type Op uint8

// The operations.
const (
	Name      Op = iota + 1 // Name, looked up among the members of X if there is one, and then in scope
	Member                  // X.Name
	Label                   // Name as a key in a literal of type X: a field, or else a plain name
	Module                  // the module that the import path Name means
	Self                    // the enclosing type
	Super                   // its bases
	Instance                // a value of type X
	Call                    // the result of calling X
	Index                   // X[Args]: a generic type's instance, or a container's element
	Entry                   // the value of any key of X, if X is a dictionary
	Pointer                 // X[Args] if the workspace declares the type X, and otherwise Args[0]
	Variant                 // a value of the type X, with the type arguments of the value Args[0]
	Either                  // any of Args
	Union                   // a type whose values may be of each of Args
	Tagged                  // those types of the union X whose member Name may be one of the strings that Args name
	Tuple                   // all of Args, in order
	Pick                    // the Nth value of X
	Container               // a list of Args[0], or a map from Args[0] to Args[1]
	Each                    // what a loop over X gives: elements, or a map's pairs
	EachKey                 // the same, but a map gives its keys
	EachPair                // the same, but a list gives index and element
	Parameter               // the parameter of the function X that is labelled Name, or else the Nth, or its Receiver
	Shape                   // Symbol, a function or type with no name in the outline
	Narrowed                // X, which a guard shows to be an Args[0] here. Before any guard it was Args[1]
	Local                   // X, which is the value of a local variable
	Same                    // X itself; describes built-in methods only
	First                   // the first of a pair; describes built-in methods only
	Second                  // the second of a pair, or else X itself; describes built-in methods only
	Mapped                  // X with the results of a callback in place of its items; describes built-in methods only
	Stores                  // it takes an element of X; describes built-in methods only
	Folds                   // its callback takes a total and then an element; describes built-in methods only
	Literal                 // a value of a built-in type, which Name may name
)

// Receiver is the number of a function's "this" parameter.
const Receiver = -1

// LastName is the name that an expression ends in, such as "C" for a.b.C[T], or "".
func (e *Expr) LastName() string {
	switch {
	case e == nil:
		return ""
	case e.Op == Name || e.Op == Member || e.Op == Literal:
		return e.Name
	case e.Op == Index || e.Op == Pointer || e.Op == Instance:
		return e.X.LastName()
	}
	return ""
}

func apply(op Op, x *Expr) *Expr {
	if x == nil {
		return nil
	}
	return &Expr{Op: op, X: x}
}

func nth(op Op, x *Expr, n int) *Expr {
	if x == nil {
		return nil
	}
	return &Expr{Op: op, X: x, N: n}
}

func module(path string) *Expr { return &Expr{Op: Module, Name: path} }

func memberOf(x *Expr, name string) *Expr { return &Expr{Op: Member, X: x, Name: name} }

// dotted reads a.b.c as names.
func dotted(path string) *Expr {
	if i := strings.LastIndexByte(path, '.'); i >= 0 {
		return memberOf(dotted(path[:i]), path[i+1:])
	}
	return &Expr{Op: Name, Name: path}
}

// inNamespace reads a.b.C as the member C of the namespace a.b.
func inNamespace(path string) *Expr {
	i := strings.LastIndexByte(path, '.')
	return memberOf(module(path[:max(i, 0)]), path[i+1:])
}

func anyOf(choices ...*Expr) *Expr {
	var known []*Expr
	for _, choice := range choices {
		if choice != nil {
			known = append(known, choice)
		}
	}
	switch len(known) {
	case 0:
		return nil
	case 1:
		return known[0]
	}
	return &Expr{Op: Either, Args: known}
}
