package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"golang.org/x/tools/go/packages"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

const sampledDeclarations = 200

// place is where a name starts. Its column counts bytes from 1.
type place struct {
	Path         string
	Line, Column int
}

// checkedSymbol is a declaration, and every place where a compiler finds its name.
type checkedSymbol struct {
	Name, Holder string
	Declared     place
	Places       []place
}

// oracle is what a compiler says of a repository.
type oracle struct {
	Symbols []checkedSymbol
	Checked []string // the files that it compiled
}

// BenchmarkUsages scores what references lists and rename changes. The oracle is go/types, or
// the TypeScript compiler if AISERVE_BENCH_TYPESCRIPT names its folder. With -v it logs each fault.
func BenchmarkUsages(b *testing.B) {
	root := corpus(b)
	var want oracle
	compiler := os.Getenv("AISERVE_BENCH_TYPESCRIPT")
	if compiler != "" {
		output, err := exec.Command("node", "testdata/references.js", compiler, root, strconv.Itoa(sampledDeclarations)).Output()
		OK(b, err)
		OK(b, json.Unmarshal(output, &want))
	} else {
		want = goOracle(b, root)
	}
	var files index.Index
	defer files.Close()
	view := workspace.NewView(workspace.Editor{Roots: []string{root}}, root, os.Getenv("HOME"), nil)
	view.Libraries = &workspace.LibraryAccess{Getenv: os.Getenv, TrustedLinks: func() []string { return nil }}
	scores := make([]map[string][]place, len(want.Symbols))
	for b.Loop() {
		for i, symbol := range want.Symbols {
			scores[i] = scoreUsages(symbol, usagesOf(b, files.Snapshot(b.Context(), view), symbol), want.Checked)
		}
	}
	if compiler != "" {
		excuseNeeded(b, compiler, root, want.Symbols, scores)
	}
	counts := map[string]float64{}
	for i, symbol := range want.Symbols {
		for outcome, places := range scores[i] {
			counts[outcome] += float64(len(places))
			if outcome != "found" && len(places) > 0 && testing.Verbose() {
				b.Log(outcome, symbol.Holder, symbol.Name, symbol.Declared, len(places), places)
			}
		}
	}
	uses := counts["found"] + counts["listed"] + counts["missed"]
	b.ReportMetric(uses, "uses")
	b.ReportMetric(100*counts["found"]/uses, "%found")
	for _, outcome := range []string{"listed", "missed", "wrong", "needed", "needless"} {
		b.ReportMetric(counts[outcome], outcome)
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(want.Symbols)), "ms/symbol")
}

// excuseNeeded scores a wrong place as "needed" if the type checker rejects a rename that leaves it out.
func excuseNeeded(b *testing.B, compiler, root string, symbols []checkedSymbol, scores []map[string][]place) {
	type rename struct {
		checkedSymbol
		Disputed []place
	}
	renames := make([]rename, len(symbols))
	for i, symbol := range symbols {
		renames[i] = rename{symbol, append([]place{}, scores[i]["wrong"]...)}
	}
	input, err := json.Marshal(renames)
	OK(b, err)
	command := exec.Command("node", "testdata/needed.js", compiler, root)
	command.Stdin = bytes.NewReader(input)
	output, err := command.Output()
	OK(b, err)
	var needed [][]place
	OK(b, json.Unmarshal(output, &needed))
	for i, places := range needed {
		scores[i]["needed"] = places
		scores[i]["wrong"] = slices.DeleteFunc(scores[i]["wrong"], func(at place) bool { return slices.Contains(places, at) })
	}
}

// usagesOf maps each usage to whether it is certain.
func usagesOf(b *testing.B, files *index.Snapshot, symbol checkedSymbol) map[place]bool {
	survey, err := resolve.New(files).Survey(b.Context(), symbol.Name)
	OK(b, err)
	for _, target := range survey.Declarations(symbol.Holder, symbol.Declared.Path) {
		got := map[place]bool{}
		for _, usage := range survey.Usages(target) {
			if usage.Kind != resolve.Documents {
				number := usage.Source.Line(usage.At.Start)
				start := usage.Source.SpanOf(usage.Source.LinesOf(usage.At)).Start
				got[place{usage.Source.Path, number + 1, usage.At.Start - start + 1}] = usage.Doubt == ""
			}
		}
		if got[symbol.Declared] {
			return got
		}
	}
	return nil
}

// scoreUsages sorts places by outcome. The declaration itself does not count as a use.
func scoreUsages(symbol checkedSymbol, got map[place]bool, checked []string) map[string][]place {
	outcomes := map[string][]place{}
	add := func(outcome string, at place) { outcomes[outcome] = append(outcomes[outcome], at) }
	for _, at := range symbol.Places {
		switch certain, listed := got[at]; {
		case at == symbol.Declared:
		case certain:
			add("found", at)
		case listed:
			add("listed", at)
		default:
			add("missed", at)
		}
	}
	for at, certain := range got {
		switch {
		case slices.Contains(symbol.Places, at) || !slices.Contains(checked, at.Path):
		case certain:
			add("wrong", at)
		default:
			add("needless", at)
		}
	}
	return outcomes
}

// goIndex holds what go/types found. An object is known by its place, since tests compile a package twice.
type goIndex struct {
	root    string
	fileSet *token.FileSet
	symbols map[place]checkedSymbol
	places  map[place]map[place]bool // the mentions of each object
	ties    map[place][]place        // the objects that must keep one name
}

func goOracle(b *testing.B, root string) (want oracle) {
	x := goIndex{root, token.NewFileSet(), map[place]checkedSymbol{}, map[place]map[place]bool{}, map[place][]place{}}
	loaded, err := packages.Load(&packages.Config{Dir: root, Fset: x.fileSet, Mode: packages.LoadAllSyntax, Tests: true}, "./...")
	OK(b, err)
	var named []*types.Named
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			want.Checked = append(want.Checked, x.placeOf(file.Pos()).Path)
		}
		x.addMentions(pkg.TypesInfo)
		named = append(named, x.addSymbols(pkg.Types.Scope())...)
	}
	x.tieImplementations(named)
	all := slices.SortedFunc(maps.Keys(x.symbols), func(p, q place) int {
		return cmp.Or(cmp.Compare(p.Path, q.Path), p.Line-q.Line, p.Column-q.Column)
	})
	count := min(len(all), sampledDeclarations)
	for i := range count {
		symbol := x.symbols[all[i*len(all)/count]]
		symbol.Places = x.familyPlaces(symbol.Declared)
		want.Symbols = append(want.Symbols, symbol)
	}
	return want
}

// placeOf gives the zero place outside the root.
func (x goIndex) placeOf(pos token.Pos) place {
	at := x.fileSet.PositionFor(pos, false)
	if path, inside := workspace.Relative(x.root, at.Filename); inside && pos.IsValid() {
		return place{path, at.Line, at.Column}
	}
	return place{}
}

func (x goIndex) addMentions(info *types.Info) {
	for _, objects := range []map[*ast.Ident]types.Object{info.Defs, info.Uses} {
		for name, object := range objects {
			if object == nil || x.placeOf(name.Pos()) == (place{}) {
				continue
			}
			declared := x.placeOf(object.Pos())
			if x.places[declared] == nil {
				x.places[declared] = map[place]bool{}
			}
			x.places[declared][x.placeOf(name.Pos())] = true
			if field, ok := object.(*types.Var); ok && field.Embedded() && info.Uses[name] != nil {
				x.tie(field, info.Uses[name])
			}
		}
	}
}

// addSymbols adds a package's top-level declarations, methods and fields, and returns its types.
func (x goIndex) addSymbols(scope *types.Scope) (named []*types.Named) {
	add := func(holder string, object types.Object) {
		if at := x.placeOf(object.Pos()); at != (place{}) && object.Name() != "_" {
			x.symbols[at] = checkedSymbol{Name: object.Name(), Holder: holder, Declared: at}
		}
	}
	for _, name := range scope.Names() {
		object := scope.Lookup(name)
		add("", object)
		t, ok := object.Type().(*types.Named)
		if !ok || t.Obj() != object {
			continue
		}
		named = append(named, t)
		members := slices.Collect(t.Methods())
		switch shape := t.Underlying().(type) {
		case *types.Interface:
			members = slices.Collect(shape.ExplicitMethods())
		case *types.Struct:
			for field := range shape.Fields() {
				if _, known := x.symbols[x.placeOf(field.Pos())]; !field.Embedded() && !known && field.Pos() > object.Pos() {
					add(name, field)
				}
			}
		}
		for _, method := range members {
			add(name, method)
		}
	}
	return named
}

func (x goIndex) tie(a, b types.Object) {
	if p, q := x.placeOf(a.Pos()), x.placeOf(b.Pos()); p != q && p != (place{}) && q != (place{}) {
		x.ties[p], x.ties[q] = append(x.ties[p], q), append(x.ties[q], p)
	}
}

func (x goIndex) tieImplementations(named []*types.Named) {
	for _, required := range named {
		contract, ok := required.Underlying().(*types.Interface)
		for _, t := range named {
			if !ok || !types.Implements(t, contract) && !types.Implements(types.NewPointer(t), contract) {
				continue
			}
			for method := range contract.Methods() {
				if own, _, _ := types.LookupFieldOrMethod(t, true, method.Pkg(), method.Name()); own != nil {
					x.tie(method, own)
				}
			}
		}
	}
}

func (x goIndex) familyPlaces(declared place) []place {
	family, places := []place{declared}, map[place]bool{}
	for i := 0; i < len(family); i++ {
		maps.Copy(places, x.places[family[i]])
		for _, tied := range x.ties[family[i]] {
			if !slices.Contains(family, tied) {
				family = append(family, tied)
			}
		}
	}
	return slices.Collect(maps.Keys(places))
}
