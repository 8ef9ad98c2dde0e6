package edit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"aiserve/assistant/support/textutil"
)

// Fold makes texts equal that differ only in characters that look alike: quotes, dashes, spaces,
// invisible characters, and accents that are composed or not. Lines stay lines.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return r
		case strings.ContainsRune("‘’‚‛′ʼ", r):
			return '\''
		case strings.ContainsRune("“”„‟«»", r):
			return '"'
		case unicode.Is(unicode.Dash, r):
			return '-'
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
			return -1
		}
		return r
	}, norm.NFKD.String(text))
}

// explainMismatch says why old is not in text. Reading the file again would not help a model that
// cannot see the difference, so lookalikes are named. Whole lines are not, since they may be secret.
func explainMismatch(text, old string) error {
	folded := strings.Join(SqueezeLines(Fold(text)), "\n")
	wanted := strings.Join(SqueezeLines(Fold(strings.TrimSpace(old))), "\n")
	at := strings.Index(folded, wanted)
	if at < 0 || blank(wanted) {
		return withNearest(errNoMatch, text, old)
	}
	line := strings.Count(folded[:at], "\n")
	actual := strings.Join(linesOf(text)[line:][:strings.Count(wanted, "\n")+1], "")
	var differences []string
	if names := lookalikes(actual, old); names != "" {
		differences = append(differences, "the file has "+names)
	}
	if names := lookalikes(old, actual); names != "" {
		differences = append(differences, "you wrote "+names)
	}
	if len(differences) == 0 {
		return fmt.Errorf("the text to replace differs from line %d only in white space or in characters that look alike: copy it exactly", line+1)
	}
	return fmt.Errorf("the text to replace differs from line %d only in quotes, dashes, spaces or accents that look alike (%s): write the file's own characters, or replace a part without them",
		line+1, strings.Join(differences, "; "))
}

// lookalikes names the characters of text that Fold does not take at face value, and that other lacks.
func lookalikes(text, other string) string {
	var names []string
	for _, r := range slices.Compact(slices.Sorted(slices.Values([]rune(text)))) {
		if (Fold(string(r)) != string(r) || !norm.NFC.PropertiesString(string(r)).BoundaryBefore()) && !strings.ContainsRune(other, r) {
			names = append(names, fmt.Sprintf("%#U", r))
		}
	}
	return textutil.SomeOf(names)
}
