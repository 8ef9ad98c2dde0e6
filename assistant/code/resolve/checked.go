package resolve

import (
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/typescript"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// This file brings what the TypeScript checker knows into a survey. The evaluator still judges the
// mentions that the checker cannot follow, such as those of a value that comes from JavaScript.

// builtinsPath names TypeScript's standard library in messages.
const builtinsPath = workspace.LibraryPrefix + "typescript/lib.d.ts"

// meaning is a typescript.Meaning, with declarations in the place of positions.
type meaning struct {
	typescript.Certainty
	declarations, tied, possible []Declaration
}

// explain asks the checker about each mention in TypeScript. The sites must already know what they declare.
func (s *Survey) explain(at *site) {
	if !at.source.Language.Traits.ComputedTypes || at.Role == extractors.InComment {
		return
	}
	explanation := s.resolver.program().explain(at.source, at.Span)
	at.member, at.variable = s.meaningOf(explanation.Member), s.meaningOf(explanation.Variable)
}

func (s *Survey) meaningOf(m typescript.Meaning) meaning {
	declarationsAt := func(places []typescript.Place) (found []Declaration) {
		for _, place := range places {
			found = append(found, s.declarationAt(place))
		}
		return found
	}
	return meaning{m.Certainty, declarationsAt(m.Declarations), declarationsAt(m.Tied), declarationsAt(m.Possible)}
}

// declarationAt gives the declaration whose name stands at a place. It makes one up for a name that is in no outline.
func (s *Survey) declarationAt(place typescript.Place) Declaration {
	d, seen := s.declaredAt[place]
	if !seen {
		d.Source = s.resolver.program().sources[place.File]
		if s.IsExternal(d) {
			d.Symbol = innermost(d.Source.Named(s.name), place.Span)
		}
		if d.Symbol == nil {
			d.Symbol = &extractors.Symbol{Span: place.Span, Name: s.name}
			if holder := d.Source.Enclosing(place.Span); holder != nil {
				d.Owner = holder.Name
			}
			s.unlisted[d.Symbol] = true
		}
		s.declaredAt[place] = d
	}
	s.places[d] = place
	return d
}

// isChecked reports whether the checker has said all that there is to say about a mention.
func (at site) isChecked() bool {
	return at.member.Certainty != typescript.Unknown && at.variable.Certainty != typescript.Unknown
}

// tieChecked joins the families that a meaning ties.
func (s *Survey) tieChecked(m meaning) {
	for _, d := range m.tied {
		if !s.unlisted[d.Symbol] {
			s.addDeclaration(d)
		}
		s.join(m.tied[0], d)
	}
}

// checked judges one meaning of a mention. If the checker has none, the evaluator's verdict stands.
func (m matcher) checked(at site, meant meaning, evaluated func(site) verdict) verdict {
	switch {
	case meant.Certainty == typescript.Unknown:
		return evaluated(at)
	case meant.Certainty == typescript.Untyped:
		return maybe("the type that it belongs to is unknown")
	case slices.ContainsFunc(meant.declarations, m.isOurs):
		return yes
	case slices.ContainsFunc(meant.possible, m.isOurs):
		return maybe("it may have to keep the same name")
	}
	for _, d := range meant.declarations {
		declaresIt := m.places[d] == typescript.Place{File: at.source.File, Span: at.Span}
		if m.companions[m.familyOf(d)] && (declaresIt || m.unlisted[d.Symbol]) {
			return maybe("some code uses both this and the one that is sought")
		} else if declaresIt && m.mirrors(meant) {
			return maybe("its type has no name, and may mirror this one")
		}
	}
	return no
}

func (m matcher) isOurs(d Declaration) bool { return m.familyOf(d) == m.family }

// findCompanions finds the families that some mention uses together with the target's, as one that reads from an intersection does.
func (m matcher) findCompanions() map[identity]bool {
	companions := map[identity]bool{}
	for _, at := range m.sites {
		if all := slices.Concat(at.member.declarations, at.member.possible); slices.ContainsFunc(all, m.isOurs) {
			for _, d := range all {
				companions[m.familyOf(d)] = true
			}
		}
	}
	return companions
}

// mirrors reports whether a member of a type with no name may stand in for the target, since types fit by their structure.
func (m matcher) mirrors(meant meaning) bool {
	if !m.member || len(meant.declarations) > 1 || !m.unlisted[meant.declarations[0].Symbol] {
		return false
	}
	return slices.ContainsFunc(m.relatives, func(d Declaration) bool {
		place, isChecked := m.places[d]
		return !isChecked || m.resolver.program().MayMirror(m.places[meant.declarations[0]], place)
	})
}

// program shows the workspace to the TypeScript checker.
type program struct {
	*typescript.Checker
	resolver *Resolver
	sources  map[*extractors.File]*index.Source
	ambient  []*index.File // the files that may declare something for others
}

func (r *Resolver) program() *program {
	if r.typescript == nil {
		p := &program{resolver: r, sources: map[*extractors.File]*index.Source{}}
		p.offer(&index.Source{Path: builtinsPath, File: typescript.Builtins()})
		p.Checker = typescript.New(p)
		for _, file := range r.files.Files() {
			if file.Language != nil && file.Language.Traits.ComputedTypes && (isDeclarationFile(file.Path) || len(index.Mentioning([]*index.File{file}, "declare")) > 0) {
				p.ambient = append(p.ambient, file)
			}
		}
		r.typescript = p
	}
	return r.typescript
}

func (p *program) explain(source *index.Source, at extractors.Span) typescript.Explanation {
	return p.Explain(p.offer(source), at)
}

// offer gives the checker a source, or nil if it is not TypeScript.
func (p *program) offer(source *index.Source) *extractors.File {
	if source == nil || !source.Language.Traits.ComputedTypes {
		return nil
	}
	p.sources[source.File] = source
	return source.File
}

// Import implements typescript.Host.
func (p *program) Import(from *extractors.File, path string) *extractors.File {
	if importer := p.sources[from]; importer != nil {
		if found := p.resolver.module(importer, path)[0]; found.category == imported {
			return p.offer(p.resolver.source(found.module.file))
		}
	}
	return nil
}

// Ambient implements typescript.Host.
func (p *program) Ambient(from *extractors.File, name string) (files []*extractors.File) {
	r := p.resolver
	var sources []*index.Source
	for _, file := range index.Mentioning(p.ambient, lastWord(name)) {
		if source := r.files.Source(file.Path); source != nil && !isBuildOutput(file.Path) {
			sources = append(sources, source)
		}
	}
	if importer := p.sources[from]; from != typescript.Builtins() {
		r.steps = 0
		for _, v := range r.systems[extractors.NodeModules].(*nodeModules).nodeGlobal(importer, name) {
			sources = append(sources, v.Source)
		}
	}
	for _, source := range sources {
		isAmbient := func(symbol *extractors.Symbol) bool {
			return isGlobal(source, symbol) || isModuleBlock(source, symbol) || symbol.Parent != nil && isModuleBlock(source, symbol.Parent)
		}
		if source != nil && slices.ContainsFunc(source.Named(name), isAmbient) && p.offer(source) != nil && !slices.Contains(files, source.File) {
			files = append(files, source.File)
		}
	}
	return files
}

func isDeclarationFile(name string) bool { return strings.HasSuffix(name, ".d.ts") }

// isBuildOutput reports whether a file is likely to repeat, in compiled form, what a source file declares.
func isBuildOutput(name string) bool {
	return isDeclarationFile(name) && (strings.Contains("/"+name, "/dist/") || strings.Contains("/"+name, "/build/"))
}

// lastWord gives a word that the index knows, of a name or an import path.
func lastWord(path string) string { return path[strings.LastIndexAny(path, "/-.:@")+1:] }

// areChecked reports whether the checker has seen two declarations, and so has said whether they are tied.
func (s *Survey) areChecked(a, b Declaration) bool {
	_, seesFirst := s.places[a]
	_, seesSecond := s.places[b]
	return seesFirst && seesSecond
}

// inlineMembers lists the members of the types that have no name, as in function Card(props: { title: string }).
// Each is known by the declaration around it, as Card.title.
func (s *Survey) inlineMembers() (found []Declaration) {
	for _, at := range s.sites {
		d := s.declaredAt[typescript.Place{File: at.source.File, Span: at.Span}]
		if s.unlisted[d.Symbol] && s.resolver.program().IsInTypeLiteral(s.places[d]) {
			found = append(found, d)
		}
	}
	return found
}
