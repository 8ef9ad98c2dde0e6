package extractors

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	sitter "github.com/smacker/go-tree-sitter"
)

// languages lists every description. Adding a language is one file and one line here.
var languages = []*Language{
	golangLanguage, pythonLanguage, javascriptLanguage, typescriptLanguage, tsxLanguage, rustLanguage, javaLanguage,
	cLanguage, cppLanguage, csharpLanguage, rubyLanguage, phpLanguage, luaLanguage, bashLanguage,
	kotlinLanguage, swiftLanguage, vueLanguage, svelteLanguage,
}

// Language describes one language to the reader in this package and to the resolver.
type Language struct {
	Name       string   // as written after a Markdown fence
	Family     string   // languages of one family can use each other's declarations; Name if empty
	Extensions []string // or whole file names, in lower case
	aliases    []string // editors' language ids and interpreters' names

	Modules Modules
	Traits  Traits

	keywords      Keywords
	comments      []string // prefixes of lines that belong to the declaration below them
	tests         string   // the name of a file's tests, with * for its own; "*_test" if empty
	testExtension string   // that of a file's tests, if it is not the file's own
	variantsEnd   string   // stands between an enum's cases and its other members
	prelude       string   // makes a fragment from the middle of a file parse
	misparsed     string   // text that the grammar misreads; its last character is replaced by a space for parsing
	grammar       func() *sitter.Language
	describe      func() syntax

	embedded       bool // its code stands inside markup, and may be indented as a whole
	partialGrammar bool // it rejects much valid code, so its errors are not reported

	once sync.Once
	syntax
	parser *sitter.Language
	kinds  []string // the node kind of each grammar symbol, or "" if the reader skips it

	mask  func(text string, code []byte)  // overwrites in code, a copy of text, what the grammar cannot read
	mend  func(input []byte)              // adds punctuation that the grammar needs, in the place of white space
	check func(text string) (lines []int) // finds the syntax errors that the grammar does not
}

// syntax says what a grammar's node kinds mean. Its strings are paths: see node.all.
type syntax struct {
	rules     map[string]rule // nodes that declare or bind names
	forms     map[string]form // nodes that are expressions or types
	imports   map[string]func(n *node) []Import
	patterns  map[string]pattern // nodes that take a bound value apart
	scopes    map[string]string  // nodes that open a scope, and the children to read first
	receivers map[string]string  // nodes in which a value's members are in scope, and that value
	labels    map[string]string  // children that look like names but refer to nothing

	bounds, bounded string // from a declaration to the bounds of its generics, and from a bound to its generic

	qualifier                     form                       // reads the owner in a declared name, if that may have several parts
	argumentLabel, parameterLabel string                     // from an argument or a parameter to the name by which a call may pass it
	optional, variadic            func(parameter *node) bool // a call may leave it out, or may repeat it

	wrappers   set // nodes that belong to the one declaration inside them, like "export"
	containers set // nodes that are searched for declarations, like a top-level "if"
	namespaces set // nodes that put the whole file in a package
	returns    set

	placeholders      set // tokens that take a position among their siblings, like the _ in a pattern
	ignoredParameters set // parameters that take no argument, like Rust's self

	hoists                bool           // a closure sees the variables that are declared after it
	contextual            bool           // literals and callbacks take their types from the code around them, and a declared type is final
	plainGenerics         bool           // a generic type named Union, Tuple or Callable is one like any other
	guards                bool           // a function named is… is a type guard, whose result type narrows its argument
	selfNames, superNames set            // the words for the receiver and for its base, such as this and super
	transparent           set            // generic types and functions that stand for their first argument
	smartPointers         set            // generic types that do so too, unless the workspace declares one of that name
	builtins              set            // names that are not worth a search of other files
	builtinMembers        map[string]set // all the members of some built-in types, but for those of every object
	methods               map[string]Op  // what the methods of built-in containers and wrappers give

	refine  map[string]func(n *node) // gives distinct kinds to nodes that the grammar gives one kind
	regroup func(n *node)            // reshapes children that the grammar leaves flat
}

// rule says where a declaring node keeps its parts.
type rule struct {
	kind                                            Kind
	name, typ, value, body, params, bases, generics string

	defaultName string // for one that has no name of its own, like an initializer
	aliases     string // further names
	spreads     string // values whose members it has too
	implicit    string // the name of the first parameter, where none is declared
	this        string // the type whose members the function sees
	items       string // the types of the fields or parameters that have no names
	receiver    string // a parameter or a type that owns the declaration

	macro     bool // the name is a macro's
	variant   bool // it is a case of the enclosing enum, and has that enum's members
	each      Op   // the name takes each item of value in turn
	variadic  bool // the name is a list of typ
	shorthand bool // the name is also its own value, as in { total }
	local     bool // never part of an outline
	assigns   bool // may give a new value to a bound name or a field
	declares  bool // it binds the name if the name is not bound yet
	narrows   bool // only adds a type to a name that is bound already
	field     bool // a parameter that is also a field
	base      bool // it is a base of the enclosing type
	open      bool // its members are visible without naming it
	inline    bool // it is outlined even with no name
}

// pattern says how a node hands parts of a value to the names inside it.
type pattern struct {
	inner  string // the patterns inside
	tuple  bool   // they take the value's items in order
	rest   bool   // they take a list of the value
	typ    string // they take the parts of this type, whatever the value
	member string // they take the member that this names
}

type set map[string]bool

func newSet(list string) set {
	s := set{}
	for word := range strings.FieldsSeq(list) {
		s[word] = true
	}
	return s
}

// mergeTables merges tables, and splits each key that names several node kinds.
func mergeTables[V any](tables ...map[string]V) map[string]V {
	merged := map[string]V{}
	for _, table := range tables {
		for keys, value := range table {
			for key := range strings.FieldsSeq(keys) {
				merged[key] = value
			}
		}
	}
	return merged
}

// load builds the tables on first use, so that start-up pays for no language.
func (l *Language) load() {
	l.once.Do(func() {
		s := l.describe()
		s.rules, s.forms, s.imports, s.patterns = mergeTables(s.rules), mergeTables(s.forms), mergeTables(s.imports), mergeTables(s.patterns)
		s.scopes, s.labels, s.methods, s.refine = mergeTables(s.scopes), mergeTables(s.labels), mergeTables(s.methods), mergeTables(s.refine)
		s.receivers = mergeTables(s.receivers)
		l.syntax, l.parser = s, l.grammar()
		l.kinds = make([]string, l.parser.SymbolCount())
		for i := range l.kinds {
			kind := l.parser.SymbolName(sitter.Symbol(i))
			named := l.parser.SymbolType(sitter.Symbol(i)) == sitter.SymbolTypeRegular
			if named && !strings.HasSuffix(kind, "comment") || s.selfNames[kind] || s.superNames[kind] || s.placeholders[kind] {
				l.kinds[i] = kind
			}
		}
	})
}

const errorKind = "ERROR"

func (l *Language) kindOf(raw *sitter.Node) string {
	if symbol := int(raw.Symbol()); symbol < len(l.kinds) {
		return l.kinds[symbol]
	}
	return errorKind
}

// Builtin reports whether the language itself provides this name.
func (l *Language) Builtin(name string) bool { return l.builtins[name] }

// Method says what a built-in type's method of this name gives, if the language has one.
func (l *Language) Method(name string) (Op, bool) {
	op, ok := l.methods[name]
	return op, ok
}

// Related reports whether code in l can use declarations written in other.
func (l *Language) Related(other *Language) bool {
	return l != nil && other != nil && (l == other || l.Family != "" && l.Family == other.Family)
}

// ForPath returns the language that a file's name implies, or nil.
func ForPath(name string) *Language {
	base := strings.ToLower(path.Base(name))
	return cmp.Or(byExtension()[path.Ext(base)], byExtension()[base])
}

var byExtension = sync.OnceValue(func() map[string]*Language {
	all := map[string]*Language{}
	for _, language := range languages {
		for _, extension := range language.Extensions {
			all[extension] = language
		}
	}
	return all
})

// Detect picks a language by the file's name, then the editor's language id, then a "#!" line.
func Detect(name, languageID, text string) *Language {
	if language := ForPath(name); language != nil {
		return language
	}
	hints := []string{languageID}
	if line, _, _ := strings.Cut(text[:min(len(text), 200)], "\n"); strings.HasPrefix(line, "#!") {
		for word := range strings.FieldsSeq(line) {
			hints = append(hints, strings.TrimRight(path.Base(word), "0123456789."))
		}
	}
	for _, hint := range hints {
		for _, language := range languages {
			if hint == language.Name || slices.Contains(language.aliases, hint) {
				return language
			}
		}
	}
	return nil
}

// TestFile is where convention puts the tests of a file. It may be the file itself.
func (l *Language) TestFile(name string) string {
	extension := path.Ext(name)
	pattern := cmp.Or(l.tests, "*_test")
	if strings.HasPrefix(pattern, "*Test") {
		name = strings.Replace(name, "src/main/", "src/test/", 1)
	}
	return path.Join(path.Dir(name), strings.Replace(pattern, "*", strings.TrimSuffix(path.Base(name), extension), 1)+cmp.Or(l.testExtension, extension))
}

// LacksMember reports whether a built-in type is known to have no member of this name.
func (l *Language) LacksMember(typeName, member string) bool {
	l.load()
	members, known := l.builtinMembers[typeName]
	return known && !members[member] && !l.builtinMembers[everyObject][member]
}

// ListType names the type of a list that is written with brackets.
const ListType = "[]"

// everyObject is the key in builtinMembers for the members that all values have.
const everyObject = "*"
