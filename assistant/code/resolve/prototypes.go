package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// definitions finds the body of a function that is only declared, by a prototype.
func (r *Resolver) definitions(v value) []value {
	if !v.is(extractors.Function) || v.local || v.HasBody() || !v.traits().Prototypes {
		return nil
	}
	ranked, likely := index.Declaring(r.filesInReach(extractors.Workspace, v.Source), v.Source.Language, v.Name)
	stem := strings.TrimSuffix(path.Base(v.Source.Path), path.Ext(v.Source.Path))
	return r.findInFiles(r.moduleFirst(ranked[:likely], stem), func(source *index.Source) (found []value) {
		for _, symbol := range source.Named(v.Name) {
			if symbol.Kind == extractors.Function && symbol.HasBody() && r.defines(Declaration{source, symbol}, v.Declaration) {
				found = append(found, value{Declaration: Declaration{source, symbol}})
			}
		}
		return found
	})
}

// defines reports whether a function with a body is the one that a prototype declares.
func (r *Resolver) defines(body, prototype Declaration) bool {
	if body.Source != prototype.Source && body.Source.FileLocal(body.Symbol) {
		return false
	}
	if len(body.Params) != len(prototype.Params) && max(len(body.Params), len(prototype.Params)) > 1 { // f() and f(void) are one
		return false
	}
	if prototype.Parent == nil || prototype.Parent.Kind == extractors.Namespace {
		return body.TopLevel() || body.Holder() == prototype.Holder()
	}
	return body.Owner == prototype.Holder() && slices.ContainsFunc(r.owners(body), func(owner value) bool { return owner.Symbol == prototype.Parent })
}

// completions finds the body of a type that "typedef struct T T" only names.
func (r *Resolver) completions(v value) []value {
	if !v.is(extractors.Type) || !v.traits().Prototypes || v.Type.LastName() != v.Name {
		return nil
	}
	return r.findInFiles(r.declarers(r.filesInReach(extractors.Workspace, v.Source), cmp.Or(r.origin, v.Source), v.Name), func(source *index.Source) []value {
		return slices.DeleteFunc(r.topLevel(source, v.Name), func(t value) bool { return !t.is(extractors.Type) || !t.HasBody() })
	})
}
