package redact

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[\\"'\]]{0,2}(?:: ?&?[\w\[][\w|<>\[\] ]{0,23}?| \*?string|\[\d*\])?[ \t]*(:{1,3}=|[?.+]=|=>|===?|[:=,>]|"\s+value=| is:? )|([ \t(]))` +
		`[ \t]*(?:(?:[(\\]|[|>]-?)?\n[-+]?[ \t]*)?(?:(?:\[\]byte\(|[bfru@]|String::from\(|\\)?(?:"([^"\n]*?)\\?"|'([^'\n]*)'|` + "`([^`\n]*)`" + `)|([^\s\\"'<>;&,(){}\[\]]+))`)
})

// valueField leads from the name to the value in lists of pairs, such as a container's variables.
var valueField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:["'],?\s+|["'],|\s*\n\s+)["']?[vV]alue\b`) })

// assignedSecret finds the value in forms such as password = "…", "token": "…" and KEY=….
func assignedSecret(text string, word span) span {
	role := roleOf(text[word.start:word.end])
	if role == ordinary {
		return span{}
	}
	if word.start > 0 && text[word.start-1] == ';' && strings.EqualFold(text[word.start:word.end], "pwd") {
		role = password // in a connection string. Elsewhere it is mostly a folder
	}
	if role >= pass {
		if value := settingPassword(text, word, role); !value.empty() {
			return value
		}
	}
	if role == password {
		if value := restOfLine(text, word.end); !value.empty() {
			return value
		}
	} else if !hasLongRun(ahead(text, word.end, reach)) {
		return span{}
	}
	return cmp.Or(plainValue(text, word, role), valueInExpression(text, word.end))
}

// hasLongRun is a quick test for whether the first lines of text could hold a generated value.
func hasLongRun(text string) bool {
	const shortestRun = 7 // as random requires
	run, lines := 0, 0
	for i := 0; i < len(text) && run < shortestRun && lines < 3; i++ {
		if run++; !isAlnum(text[i]) {
			run = 0
		}
		if text[i] == '\n' {
			lines++
		}
	}
	return run == shortestRun
}

// restOfLine finds a generated password with no quotes around it, whose marks would end any other value.
func restOfLine(text string, from int) span {
	line := strings.TrimRight(lineAfter(text, from), blanks)
	for _, sign := range [...]string{"=", ": "} {
		if value, ok := strings.CutPrefix(line, sign); ok && len(value) < reach/2 && scrambled(value) && !strings.ContainsAny(value, "\"'`") && !strings.ContainsAny(value[len(value)-1:], ",;") {
			return span{from + len(sign), from + len(line)}
		}
	}
	return span{}
}

// valueInExpression finds a generated string anywhere in what is assigned to the name that ends
// at from, such as a default after "||" or the argument of a wrapper.
func valueInExpression(text string, from int) span {
	assigned, depth := false, 0
	for at := from; at < min(len(text), from+reach/2); at++ {
		switch c := text[at]; {
		case c == '=' || c == ':':
			assigned = true
		case c == '\n' || depth == 0 && strings.IndexByte(",;)}", c) >= 0, !assigned && strings.IndexByte(`"' ?]`, c) < 0:
			return span{}
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(0, depth-1)
		case isWord(c):
			if strings.IndexByte("\"'`-", text[at-1]) < 0 && c != '-' {
				at = skip(text, at, "") - 1
				continue
			}
			value := keyAt(text, at)
			if c == '-' && text[at-1] == ':' { // a shell's ${NAME:-default}
				value.start++
			}
			enclosed := strings.IndexByte("\"'`-", text[value.start-1]) >= 0 && value.end < len(text) && strings.IndexByte("\"'`}", text[value.end]) >= 0
			if found := text[value.start:value.end]; enclosed && len(found) >= 20 && generated(found) {
				return value
			}
			at = skip(text, at, "") - 1
		}
	}
	return span{}
}

func plainValue(text string, word span, role role) span {
	name := text[word.start:word.end]
	word.end += len(valueField().FindString(text[word.end:min(len(text), word.end+100)]))
	// Only a quoted value needs to be read to its end before it is judged.
	rest := ahead(text, word.end, reach)
	if strings.ContainsAny(rest, quotes) {
		rest = ahead(text, word.end, maxKeyBytes)
		if i := strings.IndexAny(rest[min(reach, len(rest)):], quotes+"\n"); i >= 0 {
			rest = rest[:reach+i+1]
		}
	}
	match := assignment().FindStringSubmatchIndex(rest)
	if match == nil {
		return span{}
	}
	group := 3
	for match[2*group] < 0 {
		group++
	}
	start, end := match[2*group], match[2*group+1]
	value, between, quoted := rest[start:end], rest[:start], group < 6
	if scheme, token, ok := strings.Cut(value, " "); ok && oneOf(scheme, "Bearer Basic Token token") {
		start, value = start+len(scheme)+1, token
	}
	// A comma or a space joins many things, so less counts after one.
	loose := match[2] < 0 || rest[match[2]:match[3]] == ","
	setter := between[0] == '(' && strings.HasPrefix(strings.ToLower(name), "set")
	// As in PASSWORD 'x' of SQL, --password x, and ENV DB_PASSWORD x.
	argument := match[2] < 0 && between[0] != '(' && strings.ContainsAny(value, "0123456789") &&
		(quoted || strings.HasPrefix(name, "--") || name == strings.ToUpper(name) && isLower(value[0]) && !strings.Contains(value, "_"))
	if between[0] == '(' && !quoted {
		return span{}
	} else if loose && !setter && !argument && between[0] != '"' && between[0] != '\'' || strings.Contains(between, "\n") {
		role = key
	}
	if !quoted && (loose && !strings.HasPrefix(name, "--") && !strings.ContainsAny(value, "0123456789") || !bareLiteral(name, between, value, rest[end:])) {
		return span{}
	}
	if inListOfNames(name, between, value) {
		return span{}
	}
	if generated(value) || role == password && (!standIn(value, strings.Contains(between, ",")) || quoted && (scrambled(value) || !loose && passphrase(value))) {
		if end == len(rest) {
			return span{word.end + start, skip(text, word.end+end, ".+/=~%:")}
		}
		return span{word.end + start, word.end + end}
	}
	return span{}
}

// inListOfNames reports whether a value is only the next name in a list of types or functions.
func inListOfNames(name, between, value string) bool {
	typeName := isUpper(name[0]) && !allCapitals(name) && !strings.Contains(name, "-")
	return strings.Contains(between, ",") && (typeName || strings.Contains(between, "\n")) && isIdentifier(value) &&
		(len(value) < 20 && isUpper(value[0]) || wordShare(value) >= 0.35)
}

func isIdentifier(value string) bool {
	return value != "" && !isDigit(value[0]) && !strings.Contains(value, "-") && skip(value, 0, ".") == len(value)
}

// bareLiteral tells an unquoted value in a settings file or a command from an expression in code.
func bareLiteral(name, between, value, after string) bool {
	if strings.HasPrefix(after, "(") || strings.HasPrefix(after, "[") || strings.HasPrefix(after, "{") || strings.ContainsAny(value[:1], "$*!-%") {
		return false
	}
	line, _, _ := strings.Cut(after, "\n")
	line = strings.TrimSpace(line)
	alone := line == "" || line[0] == '#' || line[0] == '<'
	if random(value) {
		if isIdentifier(strings.TrimSuffix(value, ":")) && between != "=" && (len(value) < 24 || strings.ContainsAny(value, "._")) &&
			containsOneOf(value, "_KEY Key _TOKEN Token Algo") {
			return false // one constant given to another
		}
		unlikeAName := !strings.ContainsAny(value, "._") && (value == strings.ToLower(value) || alone && len(value) >= 20)
		return between == "=" || !strings.HasPrefix(value, "0x") && (wordShare(value) < 0.3 || len(value) >= 32 || unlikeAName)
	}
	identifier := skip(value, 0, ".") == len(value)
	switch {
	case between == "=" && (name == strings.ToUpper(name) || strings.HasPrefix(name, "--")):
		return !strings.HasPrefix(after, ",") && !strings.HasPrefix(after, ")") &&
			(!strings.Contains(value, ".") || alone && isDigit(value[len(value)-1]))
	case identifier && (strings.Contains(value, ".") || !strings.ContainsAny(value, "0123456789") || isType(value)):
		return false
	case between == "=":
		return !strings.HasPrefix(after, ",") && !strings.HasPrefix(after, ")")
	case strings.Contains(between, "="):
		return alone && !identifier && !strings.ContainsAny(value, "./")
	}
	return alone
}
