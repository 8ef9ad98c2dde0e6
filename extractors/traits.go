package extractors

import (
	"slices"
	"strings"
)

// Modules names a module system: the way in which a language's import paths lead to files.
// Package resolve has an implementation of each.
type Modules uint8

// The module systems.
const (
	FilePaths Modules = iota
	GoModules
	PythonPackages
	NodeModules
	RustCrates
	Namespaces
	Includes
)

// Traits are the rules of a language that the resolver needs to know. Each states one fact, so that
// a new language can combine them freely. The zero value of each is the most common case.
type Traits struct {
	// Names.
	GlobalNames        bool   // a top-level name is visible in every file, with no import
	FileLocalModifiers string // each of these words starts a declaration that is visible only in its own file
	ImplicitSelf       bool   // members are in scope inside their type
	FlatNamespaces     bool   // the namespace a.b does not see the names of the namespace a
	TextMacros         bool   // a macro may stand for any word, even a member's name
	FallbackVariables  bool   // a top-level variable may only stand in for an import of the same name
	ClassBodyScope     bool   // members are in scope in their class's own body, but not in its methods
	ExportsByCase      bool   // only a name that starts with a capital is visible outside its package

	// Types.
	ImplicitInterfaces  bool   // a type implements every interface whose methods it has, and nothing overrides
	ExtensionReach      Reach  // where members may be added to a type from outside its declaration
	ExtensionsAddBases  bool   // an extension may give a type a base, as "impl Trait for Type" does
	LibraryExtension    string // what a file holds if it adds members to a library's type, with * for the type
	NoReopening         bool   // declarations of one name in two files are never parts of one type or module
	OpenClasses         bool   // all declarations of a type with one name are the same type
	DeclaredFieldsOnly  bool   // assigning to a field never creates it
	ImplicitConversions bool   // a value of another type may be passed for one of a declared type
	SeparateStatics     bool   // a static member has nothing to do with an instance's member or a base's member of its name
	ComputedKeys        bool   // a constant may be a member's key, as in x[STATE]
	ComputedTypes       bool   // types may be computed from others, so only a type checker can find all the uses of a member
	NoMemberForwarding  bool   // a generic wrapper never offers the members of the type that it wraps

	// Functions.
	Overloads            Overloading // how a call chooses among the declarations of one name
	Prototypes           bool        // a function may be declared in one place and have its body in another
	SharedOverloadBody   bool        // overloads are signatures above one body, whose own signature is hidden
	DeclaredResultsOnly  bool        // a function that declares no result returns nothing
	ConstructorFunctions bool        // a top-level function that returns nothing may be a constructor
	NoGetters            bool        // x.f is always the method f itself, never its result
	RestParameters       bool        // a repeated parameter is declared as a list or a tuple of its arguments
	CommaOK              bool        // "v, ok = x" gives v all of x, not x's first element

	// The methods that the language calls implicitly.
	ConstructorMethod string // for T(...)
	IndexMethod       string // for x[i]
	IteratorMethod    string // for a loop over x
	NextMethod        string // for each item of a loop over x, if x is an iterator itself
	DerefMethod       string // for a member that x lacks
}

// Overloading is a way to choose among the declarations of one name.
type Overloading uint8

// The ways of choosing. Each includes those before it.
const (
	ByKind Overloading = iota + 1 // a field and a method may share a name, and a call means the method
	ByArguments
)

// Reach is a set of files, relative to one file.
type Reach uint8

// The reaches, from narrowest to widest.
const (
	OwnFile Reach = iota
	OwnFolder
	Workspace
)

// FileLocal reports whether a declaration is hidden from other files, as a static function is in C.
func (f *File) FileLocal(symbol *Symbol) bool {
	first, _, _ := strings.Cut(f.TextOf(symbol.Span), " ")
	return slices.Contains(strings.Fields(f.Language.Traits.FileLocalModifiers), first)
}
