package workspace

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// separator stands for "/" while a path is matched. It is in no range or class, so no bracket
// expression can match it.
const separator = "\U0010FFFF"

var posixClasses = strings.Fields("alnum alpha blank cntrl digit graph lower print punct space upper xdigit")

// compileGlob returns a matcher for one of git's wildcard patterns. It goes through a regular
// expression, so that no pattern can make matching take exponential time.
func compileGlob(glob string, foldCase bool) func(name string) bool {
	expression, valid := translateGlob([]rune(glob))
	if foldCase {
		expression = "(?i)" + expression
	}
	compiled, err := regexp.Compile("(?s)^" + expression + "$")
	if !valid || err != nil {
		return func(string) bool { return false } // git matches nothing with a malformed pattern
	}
	return func(name string) bool { return compiled.MatchString(strings.ReplaceAll(name, "/", separator)) }
}

func translateGlob(glob []rune) (expression string, valid bool) {
	var out strings.Builder
	firstWildcard := slices.IndexFunc(glob, func(r rune) bool { return strings.ContainsRune(`*?[\`, r) })
	for i := 0; i < len(glob); i++ {
		switch glob[i] {
		case '?':
			out.WriteString("[^" + separator + "]")
		case '*':
			// Git compares the plain start of a pattern separately, so what follows counts as a start too.
			stars, length := translateStars(glob[i:], i == firstWildcard || glob[i-1] == '/')
			out.WriteString(stars)
			i += length - 1
		case '[':
			class, length := translateBracket(glob[i:])
			if length == 0 {
				return "", false
			}
			out.WriteString(class)
			i += length - 1
		case '\\':
			if i++; i == len(glob) {
				return "", false
			}
			fallthrough
		default:
			out.WriteString(strings.ReplaceAll(regexp.QuoteMeta(string(glob[i])), "/", separator))
		}
	}
	return out.String(), true
}

// translateStars translates the stars that glob starts with. Two or more cross folders if they are a whole name.
func translateStars(glob []rune, startsName bool) (expression string, length int) {
	for length < len(glob) && glob[length] == '*' {
		length++
	}
	next := string(glob[length:min(length+2, len(glob))])
	switch crosses := startsName && length > 1; {
	case crosses && strings.HasPrefix(next, "/"):
		return "(?:.*" + separator + ")?", length + 1
	case crosses && (next == "" || next == `\/`):
		return ".*", length
	}
	return "[^" + separator + "]*", length
}

// translateBracket translates the bracket expression that glob starts with. Its length is 0 if it is malformed.
func translateBracket(glob []rune) (expression string, length int) {
	var out strings.Builder
	out.WriteString("[")
	first := 1
	if len(glob) > 1 && (glob[1] == '!' || glob[1] == '^') {
		out.WriteString("^" + separator)
		first++
	}
	var previous rune // the member that a range would start from, or 0
	for i := first; i < len(glob); i++ {
		if glob[i] == ']' && i > first {
			return out.String() + "]", i + 1
		}
		if name, found := className(glob[i:]); found {
			if !slices.Contains(posixClasses, name) {
				return "", 0
			}
			out.WriteString("[:" + name + ":]")
			i += len("[::]") + len(name) - 1
			previous = 0
			continue
		}
		isRange := glob[i] == '-' && previous != 0 && i+1 < len(glob) && glob[i+1] != ']'
		if isRange {
			i++
		}
		if glob[i] == '\\' && i+1 < len(glob) {
			i++
		}
		if isRange {
			fmt.Fprintf(&out, `-\x{%x}`, max(previous, glob[i])) // a reversed range holds only its start
			previous = 0
		} else {
			fmt.Fprintf(&out, `\x{%x}`, glob[i])
			previous = glob[i]
		}
	}
	return "", 0
}

// className returns the name in the [:name:] that glob starts with.
func className(glob []rune) (name string, found bool) {
	if len(glob) < 2 || glob[0] != '[' || glob[1] != ':' {
		return "", false
	}
	return strings.CutSuffix(string(glob[2:max(2, slices.Index(glob, ']'))]), ":")
}
