package redact

import (
	"strings"

	"aiserve/assistant/support/identifier"
)

const shortestRandom = 14

// generated reports whether value is random, and is not data of some other kind.
func generated(value string) bool { return random(value) && !notCredential(value) }

// random reports whether value looks generated rather than written.
func random(value string) bool {
	if len(value) < shortestRandom || !varied(value) || strings.ContainsAny(value, " \t") {
		return false
	}
	if !hasDigit(value) && strings.Count(value, "-") >= 2 && (value == strings.ToLower(value) || strings.HasPrefix(value, "X-")) {
		return false // a header's name
	}
	longest, run := 0, 0
	for _, c := range []byte(value) {
		if run++; !isAlnum(c) {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest >= 12 && wordShare(value) < 0.6 || longest >= 7 && wordShare(value) < 0.25
}

// scrambled reports whether value looks like a password from a generator, in which any mark may stand.
func scrambled(value string) bool {
	return len(value) >= 8 && !strings.ContainsAny(value, " \t") && !strings.Contains(value, "${") && !strings.Contains(value, "{{") &&
		value != strings.ToLower(value) && value != strings.ToUpper(value) && strings.ContainsAny(value, "0123456789") && varied(value) && wordShare(value) < 0.35
}

// varied tells a real value from a filler such as "xxxxxxxx".
func varied(value string) bool {
	var seen [256]bool
	distinct := 0
	for _, c := range []byte(value) {
		if !seen[c] && isAlnum(c) {
			seen[c], distinct = true, distinct+1
		}
	}
	return distinct >= 5 && !strings.Contains(strings.ToLower(value), "xxxxxx")
}

// wordShare is how much of a value's letters and digits could be words: near 1 for a name or
// a phrase, and near a tenth for random text.
func wordShare(value string) float64 {
	inWords, all := 0, 0
	// Names keep their words in capitals apart from the others, with a mark.
	jumbled := value != strings.ToUpper(value) && !strings.ContainsAny(value, "_.")
	for _, part := range nameSplitter.Words(value) {
		if wordLike(part) && (!jumbled || isLower(part[len(part)-1])) {
			inWords += len(part)
		}
	}
	for _, c := range []byte(value) {
		if isAlnum(c) {
			all++
		}
	}
	return float64(inWords) / float64(max(all, 1))
}

// followers lists, for each letter, those that often come after it in English and in code.
var followers = [26]string{
	"bcdfgiklmnprstuvwxy", "aeilorsuy", "acehiklortuy", "adeilorsuy", "acdefglmnpqrstvwxy", "aefilortuy", "aeghilnorsu", "aeiortu",
	"abcdefglmnoprstvxz", "aeosu", "aeins", "adefilostuy", "abeilmopsu", "acdefgiklnostuvy", "abcdfgiklmnoprstuvwx", "aehiloprstuy", "u",
	"acdegiklmnorstuvy", "acehiklopqstuwy", "acehiloprstuwy", "abcdefgilmnprst", "aeio", "aehinor", "cpt", "emnopst", "aei",
}

func wordLike(part string) bool {
	rare := 0
	for i := 1; i < len(part); i++ {
		if strings.IndexByte(followers[part[i-1]|0x20-'a'], part[i]|0x20) < 0 {
			rare++
		}
	}
	return len(part) >= 3 && rare*7 <= len(part)
}

// nameSplitter splits a name at marks, digits and changes of case: "APIKey_2" is API and Key.
var nameSplitter = identifier.Splitter{MinAcronym: 1}
