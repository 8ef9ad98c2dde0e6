package extractors

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// macroSamples gives the names that each piece of a header declares.
var macroSamples = map[string]string{
	"API int (open) (State *s);":                                            "open",
	"API State *(open) (int n);":                                            "open",
	"EXTERN uLong EXPORT sum(const Byte FAR *p, void FAR *);":               "sum",
	"MEM_STATIC U32 first(void);\nstatic DWORD WINAPI second(void);":        "first second",
	"local void slide(State *s) {}":                                         "slide",
	"PUBLIC(char *) print(Item *item);":                                     "print",
	"DEPRECATED(\"old\")\nAPI size_t LIB_size(void) NOTHROW;":               "LIB_size",
	"EXPORT(struct node *least(struct heap *h));":                           "least",
	"typedef struct tag { int a; FIELDS } PACKED name;":                     "name name.a",
	"class API DB final : public Base { Q_OBJECT public: int n; };":         "DB DB.n",
	"struct A { Item *const item GUARDED_BY(mu); void f() REQUIRES(mu); };": "A A.item A.f",
	"API DEFINE_MUTEX(lock, 1);\nDECLARE_KIND(signed char, );\nint after;":  "lock after",
	"BEGIN_NAMESPACE\n\nstruct A {};\n\nEND_NAMESPACE":                      "A",
	"#define GET(t) \\\n  (t /* if any */ \\\n  ? 1 : 0)\nint after;":       "GET after",
	"#if A\nint f(int a) {\n#else\nint f(long a) {\n#endif\n}\nint after;":  "f after",
	"#ifdef A\nint first;\n#else\nint second;\n#endif":                      "first second",
	"#ifdef CXX\nextern \"C\" {\n#endif\nint f();\n#ifdef CXX\n}\n#endif":   "f",
}

func TestMacrosHideNoDeclaration(t *testing.T) {
	for text, want := range macroSamples {
		f := Parse(cppLanguage, text)
		var names []string
		for symbol := range f.All() {
			names = append(names, symbol.FullName())
		}
		if got := strings.Join(names, " "); got != want || f.Broken {
			t.Errorf("%q declares %q, want %q; broken: %v", text, got, want, f.Broken)
		}
	}
}

func TestAMaskedModifierBelongsToItsDeclaration(t *testing.T) {
	const declaration = "DEPRECATED(\"old\")\nAPI int open(void);"
	f := Parse(cLanguage, "BEGIN_DECLS\n\n"+declaration+"\n")
	if got := f.TextOf(f.Symbols[0].Span); got != declaration {
		t.Errorf("got %q", got)
	}
}

func TestTheMaskHidesNoSyntaxError(t *testing.T) {
	for _, text := range []string{"Item first\nint second(void);\n", "#if A\nint a;\n", "API int f(void) {\n"} {
		if len(Parse(cLanguage, text).Errors()) == 0 {
			t.Errorf("%q has no error", text)
		}
	}
}

func TestMasksSurviveDamage(t *testing.T) {
	for sample := range macroSamples {
		random := rand.New(rand.NewPCG(5, uint64(len(sample))))
		for range 200 {
			text := mutate(random, mutate(random, sample))
			for _, language := range languages {
				language.masked(text)
			}
		}
	}
}

func FuzzMask(f *testing.F) {
	for sample := range macroSamples {
		f.Add(sample)
	}
	f.Add("<script a='>'>class A\nconstructor(\n#if a</script>")
	f.Fuzz(func(_ *testing.T, text string) {
		for _, language := range languages {
			language.masked(text)
		}
	})
}
