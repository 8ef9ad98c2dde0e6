package tool

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"aiserve/assistant/code/index"
	"aiserve/assistant/gate"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
	. "aiserve/assistant/workspace/workspacetest"
)

func prepare(t *testing.T, view *workspace.View, name, arguments string) (Plan, error) {
	t.Helper()
	var files index.Index
	t.Cleanup(files.Close)
	tools := Builtin()
	tool := tools[slices.IndexFunc(tools, func(each Tool) bool { return each.Name == name })]
	return tool.Prepare(t.Context(), Env{Files: files.Snapshot(t.Context(), view), Masker: redact.New(nil), Limit: 1000}, arguments)
}

// changed gives each file's text after a plan's edit.
func changed(plan Plan) map[string]string {
	texts := map[string]string{}
	if edit, ok := plan.Effect.(gate.Edit); ok {
		for _, change := range edit.Changes {
			texts[change.Path] = change.After
		}
	}
	return texts
}

// In a fixture, «old» must become the new name, and «old→text» that text. Nothing else may change.
var renamed = regexp.MustCompile(`«([^»→]*)(?:→([^»]*))?»`)

const goModule = "-- go.mod --\nmodule shop\n"

func TestRename(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		symbol, to, archive string
		undecided           []string
	}{
		"a method, and not its namesakes": {"Cart.Total", "Sum", goModule + `-- a.go --
package shop

type Cart struct{}
type Bill struct{ Total int }
type Order struct{ *Cart }

// «Total» is not Bill's Total.
func (c *Cart) «Total»() int { return c.«Total»() }

func use(o Order, b Bill, Total int) int { return o.«Total»() + b.Total + Total + len("Total") }
func unknown(c *Cart) int { return cmp.Or(c, c).Total() }
`, []string{"a.go:11"}},
		"keys and callbacks that take their type from around them": {"Item.price", "cost", `-- a.ts --
interface Item { «price»: number }
interface Shop { stock: { [name: string]: Item }; [STATE]: Item; make: (old: Item) => Item }
declare function memo<T extends any[]>(inputs: () => [...T], compute: (...given: T) => void): void

export function f<T extends Item>(shop: Shop, items: T[], other: { price: string }, either: Item | string) {
  items.push({ «price»: shop.stock[name].«price» + shop[STATE].«price» })
  shop.make = old => { return { «price»: old.«price» } }
  items.reduce((total, item) => total.price + item.«price», unknown)
  memo(() => [shop, items[0]], (s, item) => item.«price»)
  let last: Item
  last = { «price»: either.«price» }
  return items.map(item => [item]).flatMap(list => list[0].«price») + last.«price»
}
`, []string{"a.ts:5", "a.ts:8"}},
		"a variable that a pattern assigns, and a function that hides it": {"total", "sum", `-- a.ts --
export let «total» = 0;
({ «total→total: sum» } = load());
«total» = function total() { return total }
`, nil},
		"type guards": {"Cart.total", "sum", `-- a.ts --
class Cart { «total»() {} }
class Bill { total() {} }
declare function isCart(x: any): x is Cart

function f(x: any, y: Cart | Bill) {
  if (isCart(x)) x.«total»()
  else x.total()
  y instanceof Bill && y.total()
  if (!(y instanceof Cart)) return
  y.«total»()
}
`, []string{"a.ts:7"}},
		"a member that is read from a whole union": {"Circle.size", "extent", `-- a.ts --
interface Circle { kind: "circle"; label: string; «size»: number }
interface Square { kind: "square"; label: string; «size»: number }
interface Line { kind: "line"; size: number }
type Shape = Circle | Square

function area(shape: Shape | null) { return shape && shape.label && shape.«size» }
function side(square: Square, line: Line): Square { return { ...square, «size»: square.«size» + line.size } }
`, nil},
		"a union that is narrowed, or may have been, ties nothing": {"Circle.size", "extent", `-- a.ts --
interface Circle { round: true; side?: never; «size»: number }
interface Square { round: false; side: string; size: number }
type Shape = Circle | Square
declare function pick(round: true): Circle
declare function pick(round: false): Square

function a(shape: Shape) { return shape.round && shape.«size» }
function b(shape: Shape) { check(shape); return shape.size }
function c(shape: Extract<Shape, Circle>) { return shape.«size» }
function d(shapes: Shape[]) { return shapes.filter(isCircle).map(shape => shape.size) }
function e(circle: Circle) { const shape: Shape = circle; return shape.«size» }
function f() { const shape = pick(true); return shape.«size» }
function g(box: { shape: Shape }) { return box.shape.round && box.shape.«size» }
function h(shape: Shape) { if (!shape.round) return; const same = shape; return same.«size» }
function i(shape: Shape) { return shape.side && shape.size }
`, []string{"a.ts:2", "a.ts:8", "a.ts:10"}},
		"a tag that selects one type of a union": {"Circle.size", "extent", `-- a.ts --
interface Circle { kind: "circle" | "disc"; «size»: number }
interface Square { kind: "square"; size: number }
type Shape = Circle | Square

function f(shape: Shape): Shape {
  if (shape.kind === "square") return { kind: 'disc', «size»: shape.size }
  switch (shape.kind) {
    case "circle":
      return { kind: "square", size: shape.«size» }
    case "square":
    case "disc":
      log(shape.«size»)
  }
  if (shape.kind !== "circle") throw new Error()
  log(shape.«size»)
}
`, nil},
		"a variable that one case declares and the next uses": {"total", "sum", `-- a.ts --
export let «total» = 0
function f(n: number) {
  switch (n) {
    case 1: let total = 1; break
    case 2: total = 2
  }
}
`, nil},
		"an interface that another file augments": {"Options", "Settings", `-- a.ts --
export interface «Options» {}
-- b.ts --
declare module "./a" { interface «Options» { color: string } }
declare module "other" { interface Options { color: string } }
export {}
`, nil},
		"types that come from dictionaries, overloads, results and built-ins": {"Item.price", "cost", `-- a.ts --
interface Item { «price»: number }
class Tuple<T> { first(): Item }
declare function lazy<T>(make: () => T): () => T
function find(id: string): Item
function find(id: any): any { return id }

const handlers: { [event: string]: (item: Item) => void } = {}
handlers.buy = item => item.«price»
handlers.sell = handlers.lend = item => item.«price»
const traps: ProxyHandler<Item> = { get(item) { return item.«price» } }

function f(pair: Tuple<string>, byName: Record<string, Item>, all: Set<Item>) {
  const later: () => Item = lazy(() => ({ «price»: pair.first().«price» + find("a").«price» }))
  return Object.values(byName)[0].«price» + Array.from(all)[0].«price»
}
`, nil},
		"a case that its own enum uses": {"Flag.Read", "Load", `-- a.ts --
enum Flag { «Read» = 1, Write = 2, Both = «Read» | Write }
const Read = Flag.«Read»
`, nil},
		"a constant that an enum's case hides": {"Read", "Load", `-- a.ts --
const «Read» = 4
enum Flag { Read = 1, Both = Read | 2 }
`, nil},
		"a static member, apart from an instance's and a subclass's": {"Slow.rate", "speed", `-- a.ts --
class Clock { static rate = 1 }
class Slow extends Clock {
  static «rate» = 2
  static twice() { return this.«rate» * Slow.«rate» }
}
class Fast extends Slow {
  rate = 3
  twice() { return this.rate * Fast.«rate» }
}
`, []string{"a.ts:1"}},
		"this in a local class": {"Cart.total", "sum", `-- a.ts --
class Cart {
  «total» = 0
  f() {
    class Inner { total = 1; g() { return this.total } }
    return () => this.«total»
  }
}
`, nil},
		"call signatures with no semicolons": {"Produce", "Make", `-- a.ts --
export interface «Produce» {
	<A>(a: A): A

	/** Two. */
	<A, B>(a: A, b: B): Pair<A, B>
	<
		A
	>(): A
}
export let produce: «Produce»
`, nil},
		"an interface and its implementations": {"Cart.Total", "Sum", goModule + `-- a.go --
package shop

type Priced interface {
	«Total»() int
	Tax() int
}
type Cart struct{}
type Base struct{}
type Order struct{ Base }
type Bill struct{}
type Text struct{}

func (Cart) «Total»() int { return 0 }
func (Cart) Tax() int { return 0 }
func (Base) «Total»() int { return 0 }
func (Order) Tax() int { return 0 }
func (Bill) Total() int { return 0 }
func (Text) Total() string { return "" }
func (Text) Tax() int { return 0 }
func use(p Priced) int { return p.«Total»() }
`, nil},
		"an interface that cannot be read in full": {"Store.Sync", "Flush", goModule + `-- a.go --
package shop

import "example.com/missing"

type Syncer interface {
	missing.Writer
	Sync()
}
type Store struct{}

func (Store) «Sync»() {}
`, []string{"a.go:7"}},
		"a type, and the field that embeds it": {"Cart", "Basket", goModule + `-- a.go --
package shop

type «Cart» struct{}

func (c *«Cart») f() {}
-- app/b.go --
package app

import "shop"

type Order struct{ shop.«Cart» }

var first = Order{«Cart»: shop.«Cart»{}}.«Cart»
`, nil},
		"each platform's function": {"open", "start", goModule + `-- a_linux.go --
package shop

func «open»() {}
-- a_windows.go --
package shop

func «open»() {}
-- b.go --
package shop

func f() { «open»(); open := 1; _ = open }
-- c.go --
// Code generated by a tool. DO NOT EDIT.

package shop

func g() { open() }
`, []string{"c.go:5"}},
		"imports, re-exports and shorthand": {"total", "sum", `-- a.ts --
export function «total»() {}
-- index.ts --
export { «total» } from "./a";
-- b.ts --
import { «total», «total» as t } from "./index";
import * as all from "./a";
export const o = { «total→total: sum» };
function f(total: number) { t(); return all.«total»() + total; }
function g() { total(); function total() {} }
`, nil},
		"a property": {"Options.size", "width", `-- a.ts --
export interface Options { /* the size */ «size»: number }
class Box implements Options {
  constructor(public «size»: number) { log(«size», this.«size»); }
}
const fixed: Options = { «size»: 1 };
function f(o: Options, loose: any): Options {
  const { «size→width: size» } = o;
  log(loose.size);
  log(o["size"]);
  f({ «size»: 2 }, new Map().size);
  return { «size→width: size» };
}
`, []string{"a.ts:8", "a.ts:9"}},
		"a prop whose type has no name": {"Card.title", "heading", `-- a.tsx --
export function Card({ «title→heading: title» }: { «title»: string }) { return <h1 title={title} />; }
const page = <Card «title»="Hello" />;
`, nil},
		"a component": {"Card", "Tile", `-- a.tsx --
export function «Card»() { return null; }
const page = <«Card»>Card</«Card»>;
`, nil},
		"CommonJS": {"total", "sum", `-- a.js --
function «total»() {}
module.exports = { «total» };
-- b.js --
const { «total» } = require("./a");
«total»();
`, nil},
		"overriding methods": {"Cart.total", "amount", `-- a.py --
class Base:
    def «total»(self): pass
class Cart(Base):
    def «total»(self): return super().«total»()
class Other(Base):
    def «total»(self): pass
class Bill:
    def total(self): pass
def f(c: Cart, b: Bill, x):
    c.«total»(), b.total()
    x.total()
`, []string{"a.py:11"}},
		"an assigned field": {"Cart.items", "lines", `-- a.py --
class Cart:
    def __init__(self, items):
        self.«items» = items
    def size(self):
        return len(self.«items»)
`, nil},
		"a property with a setter": {"Cart.size", "count", `-- a.py --
class Cart:
    @property
    def «size»(self): return size
    @«size».setter
    def «size»(self, size): pass
`, nil},
		"a function named like its module": {"total", "amount", `-- total.py --
def «total»(): pass
-- b.py --
from total import «total»
«total»()
`, nil},
		"a class and its constructor": {"Cart", "Basket", `-- Shop.java --
class «Cart» {
  «Cart»() {}
  static «Cart» make() { return new «Cart»(); }
}
`, nil},
		"a trait": {"Cart.total", "sum", `-- src/lib.rs --
trait Priced {
    fn «total»(&self) -> u32;
}
struct Cart;
impl Priced for Cart {
    fn «total»(&self) -> u32 { 0 }
}
fn f(c: Cart) -> u32 { c.«total»() }
`, nil},
		"a prototype": {"total", "sum", `-- a.h --
int «total»(void);
-- a.c --
#include "a.h"
int «total»(void) { return 0; }
-- b.c --
#include "a.h"
int f(void) { return «total»(); }
`, nil},
		"CRLF": {"total", "sum", "-- a.py --\n# é\r\ndef «total»(): pass\r\n«total»()\r\n", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := Make(t, renamed.ReplaceAllString(c.archive, "$1"))
			plan, err := prepare(t, w.View(), "rename", fmt.Sprintf(`{"symbol": %q, "to": %q}`, c.symbol, c.to))
			OK(t, err)
			got := changed(plan)
			for _, file := range txtar.Parse([]byte(c.archive)).Files {
				want := renamed.ReplaceAllStringFunc(string(file.Data), func(mark string) string {
					return cmp.Or(renamed.FindStringSubmatch(mark)[2], c.to)
				})
				Equal(t, cmp.Or(got[file.Name], w.Read(file.Name)), want)
			}
			Equal(t, regexp.MustCompile(`(?m)^[\w./]+:\d+`).FindAllString(plan.Result, -1), c.undecided)
		})
	}
}

func TestRenameRefuses(t *testing.T) {
	t.Parallel()
	w := Make(t, goModule+`-- a.go --
package shop

type Cart struct{ Size int }
type Bill struct{}
type Order struct{ Cart }

func (Cart) Total() int { return 0 }
func (Bill) Total() int { return 0 }
func (Order) Tax() int { return 0 }
func Open() {}
func use(count int) { Open(); Close() }
func shut() {}
func other(count int) int { shut(); return len("") }
-- b.go --
package shop

func Close() {}
-- made.go --
// Code generated by a tool. DO NOT EDIT.
package shop

func Made() {}
-- app/c.go --
package app

import "shop"

func f() { shop.Open() }
-- d.py --
class A:
    def __len__(self): pass
-- e.ts --
export function Card(props: { title: string; wide: boolean }) {}
export class Failure extends Error { message = "" }
`)
	for name, c := range map[string]struct{ symbol, to, want string }{
		"no identifier":                   {"Open", "a-b", "not an identifier"},
		"no name":                         {"Open", "", "not an identifier"},
		"a keyword":                       {"shut", "func", "not an identifier"},
		"the same name":                   {"Open", "Open", "already"},
		"an ambiguous symbol":             {"Total", "Sum", "Cart.Total (a.go:7), Bill.Total (a.go:8)"},
		"an unknown symbol":               {"Cart.Gone", "Sum", "declares nothing"},
		"a field":                         {"Cart.Total", "Size", "collide with the one at a.go:3"},
		"an embedder's method":            {"Cart.Total", "Tax", "collide with the one at a.go:9"},
		"a sibling's function":            {"Open", "Close", "collide"},
		"a local":                         {"shut", "count", "collide with the one at a.go:13"},
		"a built-in in use":               {"shut", "len", "collide with the one at a.go:13"},
		"a member of a type with no name": {"Card.title", "wide", "collide with the one at e.ts:1"},
		"a built-in type's member":        {"Failure.message", "text", "set by Error.message"},
		"a lost export":                   {"Open", "open", "app/c.go:5 is in another package"},
		"a generated file":                {"Made", "Built", "made.go is generated"},
		"a name with a meaning":           {"A.__len__", "size", "the language"},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := prepare(t, w.View(), "rename", fmt.Sprintf(`{"symbol": %q, "to": %q}`, c.symbol, c.to))
			Contains(t, err, c.want)
			Equal(t, plan.Effect, nil)
		})
	}
}

func TestRenameTellsNamesakesApartByLine(t *testing.T) {
	t.Parallel()
	const before = "type Action =\n  | { kind: 1; id: string }\n  | { kind: 2; id: string }\n"
	w := Make(t, "-- a.ts --\n"+before)
	_, err := prepare(t, w.View(), "rename", `{"symbol": "Action.id", "path": "a.ts", "to": "key"}`)
	Contains(t, err, "Action.id (a.ts:2), Action.id (a.ts:3)", "FILE:LINE")
	plan, err := prepare(t, w.View(), "rename", `{"symbol": "Action.id", "path": "a.ts:3", "to": "key"}`)
	OK(t, err)
	Equal(t, changed(plan), map[string]string{"a.ts": strings.Replace(before, "2; id", "2; key", 1)})
}

func TestRenameSeesBuffersAndLeavesWithheldFiles(t *testing.T) {
	t.Parallel()
	w := Make(t, `-- .aiserveignore --
private.py
-- a.py --
def total(): pass
-- twin.py --
def total(): pass
-- b.py --
-- private.py --
from a import total
-- notes.md --
Call total.
`)
	editor := w.Editor().Open(workspace.Document{URI: w.URI("b.py"), Text: "from a import total\n"})
	plan, err := prepare(t, workspace.NewView(editor, w.Root, w.Home, nil), "rename", `{"symbol": "total", "path": "a.py", "to": "amount"}`)
	OK(t, err)
	Equal(t, changed(plan), map[string]string{"a.py": "def amount(): pass\n", "b.py": "from a import amount\n"})
	Contains(t, plan.Result, "1 use in 1 file", "withheld", "notes.md")
	Lacks(t, plan.Result, "private.py")
}

func TestReferencesGivesATotalAndTheRest(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- a.py --\ndef total(): pass\ndef f():\n"+strings.Repeat("    total()\n", 200))
	listed, skip := 0, "0"
	for page := 0; skip != ""; page++ {
		plan, err := prepare(t, w.View(), "references", `{"symbol": "total", "skip": `+skip+`}`)
		OK(t, err)
		if page == 0 {
			Contains(t, plan.Result, "total (a.py:1) has 200 uses in 1 file", `"skip"`)
		}
		listed += strings.Count(plan.Result, ": total()")
		_, rest, _ := strings.Cut(plan.Result, `"skip": `)
		skip, _, _ = strings.Cut(rest, " ")
	}
	Equal(t, listed, 200)
}
