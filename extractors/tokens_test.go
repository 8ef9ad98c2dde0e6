package extractors

import (
	"strings"
	"testing"
)

// Each sample marks its tokens as ‹class text›.
func TestTokensOfCodeThatBreaksOff(t *testing.T) {
	for name, want := range map[string]string{
		"go":   "‹k func› ‹f Total›(c ‹t Cart›) { ‹c // if›\n\t‹k return› ‹f add›(‹n 1›, ‹q \"é\"›, ‹n nil›)\n}\n‹c /* for›",
		"py":   "‹k def› ‹f f›():\n    ‹q \"\"\"Use if›",
		"ts":   "‹k const› a: ‹t string› = ‹q `x`›;",
		"rs":   "‹k let› a: ‹t u8› = ‹n 1›; ‹c // b›",
		"java": "‹k class› A { ‹t int› b = ‹n 1›; }",
		"c":    "‹t int› ‹f main›() { ‹k return› ‹n 0›; }",
		"cs":   "‹k class› A { ‹t int› b = ‹n 1›; }",
		"rb":   "‹k if› a ‹k then› ‹q 'b'› ‹k end›",
		"php":  "‹k echo› ‹q 'a'›;",
		"lua":  "‹k local› a = ‹n 1› ‹c -- b›\n‹k if› a ‹k then› b = ‹q 'c'› ‹k end›",
		"sh":   "‹f echo› ‹q \"a\"› ‹c # b›",
	} {
		code := strings.NewReplacer("‹k ", "", "‹c ", "", "‹q ", "", "‹n ", "", "‹t ", "", "‹f ", "", "›", "").Replace(want)
		got, at := "", 0
		for _, token := range ForPath("a." + name).Tokens(code) {
			got += code[at:token.Start] + "‹" + string(" kcqntf"[token.Class]) + " " + code[token.Start:token.End] + "›"
			at = token.End
		}
		if got += code[at:]; got != want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
	}
}
