package resolve

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/typescript"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// maxSurveyTime bounds a survey. One that runs out of time fails, since a part would pass for the whole.
const maxSurveyTime = time.Minute

var errSurveyTime = errors.New("too many files mention that name for all to be read in time")

// Survey is every mention of one name in the workspace's code, with what each resolves to.
type Survey struct {
	resolver     *Resolver
	name         string
	sites        []site            // by path, then by position
	unparsed     []string          // the files that hold the name and have no outline
	declarations []Declaration     // one for each identity
	listed       map[identity]bool // the identities of those declarations
	families     map[identity]identity
	possibleTies [][2]Declaration
	declaredAt   map[typescript.Place]Declaration
	places       map[Declaration]typescript.Place // the reverse of declaredAt, for those that the checker has named
	unlisted     map[*extractors.Symbol]bool      // the declarations that are in no outline
	withStandard *Resolver                        // it reads the standard library too
}

// site is a mention in its file.
type site struct {
	extractors.Mention
	source   *index.Source
	declares *extractors.Symbol // nil unless it is the name of a symbol in the outline
	own      []value            // the symbol that it declares, or what that is an alias of
	refers   []value            // what Expr resolves to
	sets     []value            // what Key resolves to
	receiver []value            // what stands before the dot, in a member
	opaque   bool               // the receiver comes from a function that cannot be read, and so may be of any type

	member, variable meaning // what the TypeScript checker says
}

// Survey reads every file that mentions name. Unlike the other questions, it takes the time to be complete.
func (r *Resolver) Survey(ctx context.Context, name string) (*Survey, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, maxSurveyTime, errSurveyTime)
	defer cancel()
	r.files.AllowParsing(maxSurveyTime)
	r.files.WaitForLibraries()
	r.files.CatchUp()
	s := &Survey{
		resolver: r, name: name, families: map[identity]identity{}, listed: map[identity]bool{},
		declaredAt: map[typescript.Place]Declaration{}, places: map[Declaration]typescript.Place{}, unlisted: map[*extractors.Symbol]bool{},
	}
	files := r.files.Containing(name)
	sources := r.files.Sources(slices.DeleteFunc(slices.Clone(files), func(f *index.File) bool { return f.Language == nil }))
	mentions := make([][]extractors.Mention, len(sources))
	workspace.InParallel(len(sources), func(i int, _ *bytes.Buffer) {
		if ctx.Err() == nil {
			mentions[i] = sources[i].Mentions(name)
		}
	})
	parsed := map[string]bool{}
	for i, source := range sources {
		parsed[source.Path] = true
		if ctx.Err() == nil {
			s.addSites(source, mentions[i])
		}
	}
	for i := 0; i < len(s.sites) && ctx.Err() == nil; i++ {
		if s.explain(&s.sites[i]); !s.sites[i].isChecked() {
			s.evaluate(&s.sites[i])
		}
	}
	for _, file := range files {
		if !parsed[file.Path] && s.occursIn(file.Path) {
			s.unparsed = append(s.unparsed, file.Path)
		}
	}
	s.findFamilies(ctx)
	return s, context.Cause(ctx)
}

func (s *Survey) occursIn(path string) bool {
	text, _ := s.resolver.files.Read(path) // a file that cannot be read counts as withheld
	for range Occurrences(text, s.name) {
		return true
	}
	return false
}

func (s *Survey) addSites(source *index.Source, mentions []extractors.Mention) {
	r, named := s.resolver, map[*extractors.Symbol]bool{}
	r.origin = source
	for _, mention := range mentions {
		r.steps = 0 // the limit is for one question, and each mention is one
		at, in := site{Mention: mention, source: source}, r.scopeAt(source, mention.Span)
		switch mention.Role {
		case extractors.NameDeclaration, extractors.MemberDeclaration, extractors.ShorthandValue, extractors.ShorthandPattern:
			// A symbol's name is the first that is declared in it. Any later one is a local namesake.
			if symbol := innermost(source.Named(s.name), mention.Span); symbol != nil && !named[symbol] {
				named[symbol], at.declares = true, symbol
				at.own = s.throughModules(r.valueOf(value{}, Declaration{source, symbol}))
				if source.Language.Traits.ComputedTypes && symbol.Required() { // There, require() is a call like any other.
					at.own = single(value{Declaration: Declaration{source, symbol}})
				}
			}
		case extractors.FieldParameter:
			at.own = flatMap(r.self(in), func(holder value) []value { return r.ownMembers(holder, s.name) })
		}
		if len(at.own) > 0 && at.own[0].Source == source && (at.declares == nil || at.declares == at.own[0].Symbol) {
			s.declaredAt[typescript.Place{File: source.File, Span: at.Span}] = at.own[0].Declaration
		}
		s.sites = append(s.sites, at)
	}
}

// evaluate resolves what a mention refers to.
func (s *Survey) evaluate(at *site) {
	r := s.resolver
	r.steps, r.origin = 0, at.source
	in := r.scopeAt(at.source, at.Span)
	at.refers, at.sets = s.throughModules(r.eval(at.Expr, in)), r.eval(at.Key, in)
	if at.Expr != nil && at.Expr.Op == extractors.Member {
		at.receiver, at.opaque = r.operand(at.Expr.X, in), r.fromUnreadCall(at.Expr.X, in)
	}
}

// throughModules replaces a module by the namesake that it exports as its own value, as in module.exports = Queue.
func (s *Survey) throughModules(values []value) []value {
	if len(values) == 1 && values[0].category == imported && values[0].module.file != "" {
		if own := s.resolver.moduleMember(values[0].module, extractors.Default, nil); len(own) == 1 && s.isNamesake(own[0]) {
			return own
		}
	}
	return values
}

func (r *Resolver) fromUnreadCall(e *extractors.Expr, in *scope) bool {
	for ; e != nil && e.Op != extractors.Instance; e = e.X {
		if e.Op == extractors.Call && slices.ContainsFunc(r.evalType(e.X, in), func(v value) bool { return v.category == external }) {
			return true
		}
	}
	return false
}

func (r *Resolver) scopeAt(source *index.Source, span extractors.Span) *scope {
	return r.scopeOf(Declaration{source, source.Enclosing(span)})
}

// innermost picks the last symbol that holds span, from a list in which each precedes its members.
func innermost(symbols []*extractors.Symbol, span extractors.Span) *extractors.Symbol {
	for _, symbol := range slices.Backward(symbols) {
		if symbol.Contains(span) && symbol.Kind != extractors.Extension {
			return symbol
		}
	}
	return nil
}

// Declarations lists what the workspace declares under the name, one for each family, the likeliest first. A
// holder that is not "" must be the declaration's type or module, and a path that is not "" must be its file.
func (s *Survey) Declarations(holder, path string) (found []Declaration) {
	r := s.resolver
	isOther := func(d Declaration) bool {
		return s.IsExternal(d) || path != "" && d.Source.Path != path ||
			holder != "" && holderName(d) != holder && !r.inModule(d.Source, holder)
	}
	if found = slices.DeleteFunc(slices.Clone(s.declarations), isOther); len(found) == 0 {
		found = slices.DeleteFunc(s.inlineMembers(), isOther)
	}
	// A name means what it spells in full before it means a member of some type.
	if exact := slices.DeleteFunc(slices.Clone(found), func(d Declaration) bool { return holderName(d) != holder && holderName(d) != "" }); len(exact) > 0 {
		found = exact
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(found, func(d Declaration) bool {
		family := s.familyOf(d)
		repeated := seen[family]
		seen[family] = true
		return repeated
	})
}

// IsExternal reports whether a declaration is a library's or the language's own.
func (s *Survey) IsExternal(d Declaration) bool {
	return d.Source.Path == builtinsPath || s.resolver.files.InLibrary(d.Source.Path)
}

// Title is a declaration's name with its holder's, as Declarations takes them.
func (d Declaration) Title() string {
	if holder := holderName(d); holder != "" {
		return holder + "." + d.Name
	}
	return d.Name
}

// OtherFiles lists the files that hold the name but are not code that could refer to target.
func (s *Survey) OtherFiles(target Declaration) []string {
	paths := slices.Clone(s.unparsed)
	for _, at := range s.sites {
		if !target.Source.Language.Related(at.source.Language) {
			paths = append(paths, at.source.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
