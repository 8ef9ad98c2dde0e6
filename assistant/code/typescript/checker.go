// Package typescript says what a name in TypeScript code refers to. A member's meaning depends on
// types that the language computes, so this is a small type checker: it evaluates types as the
// compiler does, but only those that a question needs, and it reports no errors.
//
// Its terms are the compiler's. What it cannot evaluate is opaque, and so is all that follows from that.
package typescript

import (
	_ "embed"
	"sync"

	"aiserve/extractors"
)

type node = extractors.Syntax

// Host finds the files of a program.
type Host interface {
	// Import gives the TypeScript file that an import path leads to, or nil.
	Import(from *extractors.File, path string) *extractors.File
	// Ambient lists the files that may declare a name globally, or in a block such as declare module "shop".
	Ambient(from *extractors.File, name string) []*extractors.File
}

// Checker caches what it has evaluated. It is not safe for concurrent use.
type Checker struct {
	host Host
	binder
	typeTable
	comparison

	typeNodes   map[*node]*Type
	expressions map[*node]*Type
	variables   map[*node]*lazyType
	results     map[*node]*lazyType // of the functions that declare none
	calls       map[*node]*call
	relations   map[relation]bool
	additions   map[string][]*property // to foreign types
	flows       flowTable

	depth, steps int
	cutoffs      int // how often a cycle or a limit has ended an evaluation
}

// New returns a checker for the program that host shows.
func New(host Host) *Checker {
	return &Checker{
		host: host, binder: newBinder(), typeTable: newTypeTable(), flows: newFlowTable(),
		typeNodes: map[*node]*Type{}, expressions: map[*node]*Type{}, variables: map[*node]*lazyType{}, results: map[*node]*lazyType{},
		calls: map[*node]*call{}, relations: map[relation]bool{}, additions: map[string][]*property{},
	}
}

// These limits bound the work for one name, whatever the code.
const (
	maxDepth = 400
	maxSteps = 500_000
)

// enter counts a step of recursion. If it returns true, the caller defers leave.
func (c *Checker) enter() bool {
	c.steps++
	if c.depth >= maxDepth || c.steps > maxSteps {
		c.cutoffs++
		return false
	}
	c.depth++
	return true
}

func (c *Checker) leave() { c.depth-- }

// lazyType is a type that is computed on first use, and that may turn out to depend on itself.
type lazyType struct {
	compute func() *Type
	value   *Type
	running bool
}

func later(compute func() *Type) *lazyType { return &lazyType{compute: compute} }

func known(t *Type) *lazyType { return &lazyType{value: t} }

// force computes a type. One that depends on itself is opaque inside that cycle, but may be asked for again.
func (c *Checker) force(l *lazyType) *Type {
	if l.value != nil {
		return l.value
	}
	if l.running || !c.enter() {
		c.cutoffs++
		return opaqueType
	}
	defer c.leave()
	cutoffs := c.cutoffs
	l.running = true
	t := l.compute()
	l.running = false
	if t != opaqueType || c.cutoffs == cutoffs {
		l.value = t
	}
	return t
}

// cached computes a node's type once. Unlike force, it lets the computation come back to the node.
func (c *Checker) cached(cache map[*node]*Type, n *node, compute func(*node) *Type) *Type {
	if t := cache[n]; t != nil {
		return t
	}
	if n == nil || !c.enter() {
		return opaqueType
	}
	defer c.leave()
	cutoffs := c.cutoffs
	t := compute(n)
	if earlier := cache[n]; earlier != nil {
		return earlier
	}
	if t != opaqueType || c.cutoffs == cutoffs {
		cache[n] = t
	}
	return t
}

//go:embed builtins.d.ts
var builtinText string

// Builtins is the file that stands for the standard library.
func Builtins() *extractors.File { return builtins().File }

// builtins declares the part of the standard library that passes types on.
var builtins = sync.OnceValue(func() *extractors.SyntaxTree {
	return extractors.Parse(extractors.ForPath("builtins.d.ts"), builtinText).Syntax()
})
