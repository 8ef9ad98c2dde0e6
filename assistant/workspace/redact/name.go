package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// role is what a name says about the value given to it.
type role uint8

const (
	ordinary role = iota
	key           // secret if it looks generated
	password      // secret unless it is plainly a stand-in
)

func roleOf(name string) (found role) {
	if len(name) < 3 || len(name) > 80 {
		return ordinary
	}
	previous := ""
	for _, part := range nameSplitter.Words(name) {
		part = strings.ToLower(part)
		switch {
		case strings.HasSuffix(part, "password"), part == "passwd", part == "passphrase", strings.HasSuffix(part, "secret"),
			(part == "pass" || part == "pwd" || part == "pw") && account(previous), strings.HasSuffix(part, "pass") && account(strings.TrimSuffix(part, "pass")),
			part == "key" && previous == "secret":
			found = password
		case (part == "key" || part == "keys") && lookupKey(previous):
			found = ordinary
		case part == "key", part == "keys", part == "token", part == "tokens", part == "secrets", part == "auth", part == "credential", part == "credentials", part == "creds",
			part == "authorization", part == "pass", part == "pwd", part == "pat", part == "sig", part == "session", part == "cookie",
			strings.HasSuffix(part, "apikey"), strings.HasSuffix(part, "token"), part == "accesskey", part == "secretkey", part == "privatekey":
			found = key
		case found != ordinary && describes(part):
			found = ordinary
		case found == password:
			found = key
		}
		previous = part
	}
	return found
}

func oneOf(word, list string) bool { return word != "" && strings.Contains(" "+list+" ", " "+word+" ") }

func account(part string) bool {
	return oneOf(part, "db database admin root user smtp mail mysql pg redis ftp ldap proxy")
}

func lookupKey(part string) bool {
	return oneOf(part, "public pub publishable cache sort primary foreign partition idempotency map storage object row host")
}

// describes reports whether a later part of a name makes it about a secret, like key_file.
func describes(part string) bool {
	return oneOf(part, `id name path file url uri type kind len length size header field prefix env var hash digest fingerprint `+
		`sha pattern regex format label chars alphabet dir endpoint algorithm method error message address`)
}

var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[\\"'\]]{0,2}(?:: ?&?[\w\[][\w|<>\[\] ]{0,23}?| \*?string|\[\d*\])?[ \t]*(:{1,3}=|[?.+]=|=>|===?|[:=,>]|"\s+value=| is:? )|([ \t(]))` +
		`[ \t]*(?:(?:[(\\]|[|>]-?)?\n[-+]?[ \t]*)?(?:\[\]byte\(|[bfru@]|String::from\(|\\)?(?:"([^"\n]*?)\\?"|'([^'\n]*)'|` + "`([^`\n]*)`" + `|([^\s\\"'<>;&,(){}\[\]]+))`)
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
	if role == password {
		if secret := restOfLine(text, word.end); secret.end > secret.start {
			return secret
		}
	}
	return cmp.Or(plainValue(text, word, role), valueInExpression(text, word.end))
}

// restOfLine finds a generated password with no quotes around it, whose marks would end any other value.
func restOfLine(text string, from int) span {
	const reach = 120
	line, _, _ := strings.Cut(text[from:min(len(text), from+reach)], "\n")
	line = strings.TrimRight(line, " \t\r")
	for _, sign := range [...]string{"=", ": "} {
		if value, ok := strings.CutPrefix(line, sign); ok && scrambled(value) && !strings.ContainsAny(value, "\"'`") && !strings.ContainsAny(value[len(value)-1:], ",;") {
			return span{from + len(sign), from + len(line)}
		}
	}
	return span{}
}

// valueInExpression finds a generated string anywhere in what is assigned to the name that ends
// at from, such as a default after "||" or the argument of a wrapper.
func valueInExpression(text string, from int) span {
	const reach = 120
	assigned, depth := false, 0
	for at := from; at < min(len(text), from+reach); at++ {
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
			value := keyAt(text, at)
			if c == '-' && text[at-1] == ':' { // a shell's ${NAME:-default}
				value.start++
			}
			enclosed := strings.IndexByte("\"'`-", text[value.start-1]) >= 0 && value.end < len(text) && strings.IndexByte("\"'`}", text[value.end]) >= 0
			if found := text[value.start:value.end]; enclosed && len(found) >= 20 && random(found) && !notCredential(found) {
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
	rest := text[word.end:min(len(text), word.end+maxKeyBytes)]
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
	if random(value) && !notCredential(value) || role == password && (!standIn(value, strings.Contains(between, ",")) || quoted && (scrambled(value) || !loose && passphrase(value))) {
		return span{word.end + start, word.end + end}
	}
	return span{}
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
		unlikeAName := !strings.ContainsAny(value, "._") && (value == strings.ToLower(value) || alone && len(value) >= 20)
		return between == "=" || !strings.HasPrefix(value, "0x") && (wordShare(value) < 0.3 || len(value) >= 32 || unlikeAName)
	}
	identifier := skip(value, 0, ".") == len(value)
	switch {
	case between == "=" && (name == strings.ToUpper(name) || strings.HasPrefix(name, "--")):
		return !strings.HasPrefix(after, ",") && !strings.HasPrefix(after, ")") &&
			(!strings.Contains(value, ".") || alone && isDigit(value[len(value)-1]))
	case identifier && (strings.Contains(value, ".") || !strings.ContainsAny(value, "0123456789") || typeName(value)):
		return false
	case between == "=":
		return !strings.HasPrefix(after, ",") && !strings.HasPrefix(after, ")")
	case strings.Contains(between, "="):
		return alone && !identifier && !strings.ContainsAny(value, "./")
	}
	return alone
}

func typeName(value string) bool {
	return oneOf(strings.ToLower(strings.TrimRight(value, "0123456789")), "int uint u i float sha base bytes") || strings.HasSuffix(value, "Array")
}

// notCredential reports whether value is an address, a template or data, and so no credential.
func notCredential(value string) bool {
	return strings.Contains(value, "://") || strings.HasPrefix(value, "arn:") || strings.HasPrefix(value, "./") || strings.ContainsAny(value, `{}\`) ||
		strings.Contains(value, "XYZabc") || strings.Contains(value, "xyzABC") // an alphabet
}

// standIn reports whether a password's value is a template, a message or a name.
func standIn(value string, inList bool) bool {
	lower := strings.ToLower(value)
	if len(value) < 6 || strings.ContainsAny(value, " {}<>") || strings.ContainsAny(value[:1], "$%/") || notCredential(value) || !varied(value) && len(value) > 7 ||
		strings.Trim(value, "*x.") == "" {
		return true
	}
	if strings.ContainsAny(value, "0123456789!@#$%^&*+") && (!inList || !strings.Contains(lower, "password")) {
		return false
	}
	for part := range strings.FieldsSeq("pass pwd secret token example change your required hidden string redacted dummy placeholder") {
		if strings.Contains(lower, part) {
			return true
		}
	}
	return inList || value == strings.ToUpper(value) || strings.ContainsAny(value, "._:") || len(value) != len([]rune(value))
}

// passphrase tells a few chosen words from a message or a label, which has a capital or a small word of grammar.
func passphrase(value string) bool {
	words := strings.Split(value, " ")
	return len(words) >= 3 && len(words) <= 12 && !slices.ContainsFunc(words, func(word string) bool {
		const grammar = " the your you are not was for and must should has have can cannot this that with too from "
		return len(word) < 3 || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789") != "" || strings.Contains(grammar, " "+word+" ") ||
			strings.Contains(word, "pass") || strings.Contains(word, "secret")
	})
}
