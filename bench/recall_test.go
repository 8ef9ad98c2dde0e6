package bench

import (
	"go/ast"
	"go/types"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/tools/go/packages"

	"aiserve/assistant"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/command"
	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

type line struct {
	path   string
	number int
}

// function is a selection, and where the type checker says that the things it uses are declared.
type function struct {
	name     string
	location workspace.Location
	uses     map[line]types.Object
	body     line // where its body opens, if it has one
}

func functionsOf(b *testing.B, root string) []function { return functionsUsing(b, root, root) }

// functionsUsing lists the functions under root, each with what it uses of the files under sources.
func functionsUsing(b *testing.B, root, sources string) (all []function) {
	loaded, err := packages.Load(&packages.Config{Dir: root, Mode: packages.LoadAllSyntax}, "./...")
	OK(b, err)
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			for _, declaration := range file.Decls {
				first, last := pkg.Fset.Position(declaration.Pos()), pkg.Fset.Position(declaration.End())
				_, inside := workspace.Relative(root, first.Filename)
				if f, ok := declaration.(*ast.FuncDecl); ok && inside && last.Line-first.Line >= 8 && last.Line-first.Line <= 80 {
					where := workspace.Range{Start: workspace.Position{Line: first.Line - 1}, End: workspace.Position{Line: last.Line}}
					found := function{name: f.Name.Name, location: workspace.Location{URI: workspace.URIOf(first.Filename), Range: where}, uses: usesOf(pkg, f, sources)}
					if f.Body != nil {
						found.body = line{first.Filename, pkg.Fset.Position(f.Body.Lbrace).Line}
					}
					all = append(all, found)
				}
			}
		}
	}
	return all
}

// usesOf finds the functions, methods, fields, types, constants and variables of other files.
func usesOf(pkg *packages.Package, declaration ast.Decl, root string) map[line]types.Object {
	uses := map[line]types.Object{}
	for node := range ast.Preorder(declaration) {
		name, _ := node.(*ast.Ident)
		used := pkg.TypesInfo.Uses[name]
		if _, isPackage := used.(*types.PkgName); used == nil || isPackage {
			continue
		}
		at := pkg.Fset.Position(used.Pos())
		if path, inside := workspace.Relative(root, at.Filename); inside && at.Filename != pkg.Fset.Position(name.Pos()).Filename {
			uses[line{path, at.Line}] = used
		}
	}
	return uses
}

func shows(s slice.Slice, declared line) bool {
	return s.Path == declared.path && slices.ContainsFunc(s.Lines, func(run [2]int) bool { return run[0] <= declared.number && declared.number <= run[1] })
}

// silent is enough for a preview, which has no effects.
type silent struct{ event.Host }

func (silent) Emit(event.Event) {}

// BenchmarkRecall scores one function, drawn with a fixed seed, in each iteration.
func BenchmarkRecall(b *testing.B) {
	root, random := corpus(b), rand.New(rand.NewPCG(1, 1))
	functions, env := functionsOf(b, root), map[string]string{"HOME": b.TempDir(), "AISERVE_CONTEXT_TOKENS": "3500"}
	a := assistant.New(config.Sources{Getenv: func(name string) string { return env[name] }})
	defer a.Close()
	var needed, found, wrong, tokens float64
	for b.Loop() {
		f := functions[random.IntN(len(functions))]
		preview, err := a.Preview(b.Context(), assistant.Turn{Message: command.Message{Location: &f.location}, Editor: workspace.Editor{Roots: []string{root}}}, silent{})
		OK(b, err)
		own, _ := workspace.Relative(root, workspace.PathOf(f.location.URI))
		right := map[int]bool{}
		for declared := range f.uses {
			shown := false
			for i, s := range preview.Slices {
				right[i], shown = right[i] || shows(s, declared), shown || shows(s, declared)
			}
			if needed++; shown {
				found++
			}
		}
		for i, s := range preview.Slices {
			if s.Reason == "used by the selection" && s.Path != own && !right[i] {
				wrong++
			}
		}
		tokens += float64(preview.Tokens)
	}
	b.ReportMetric(100*found/needed, "%recall")
	b.ReportMetric(100*wrong/needed, "wrong/100")
	b.ReportMetric(tokens/float64(b.N), "tokens")
}
