package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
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
	parts(name, func(part string) {
		part = strings.ToLower(part)
		switch {
		case strings.HasSuffix(part, "password"), part == "passwd", part == "passphrase", strings.HasSuffix(part, "secret"),
			(part == "pass" || part == "pwd" || part == "pw") && account(previous), part == "key" && previous == "secret":
			found = password
		case part == "key" && lookupKey(previous):
			found = ordinary
		case part == "key", part == "token", part == "auth", part == "credential", part == "credentials", part == "creds",
			part == "authorization", part == "pass", part == "pwd", part == "pat", part == "sig", part == "session", part == "cookie",
			strings.HasSuffix(part, "apikey"), strings.HasSuffix(part, "token"), part == "accesskey", part == "secretkey", part == "privatekey":
			found = key
		case found != ordinary && describes(part):
			found = ordinary
		case found == password:
			found = key
		}
		previous = part
	})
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
	return regexp.MustCompile(`^(?:[\\"'\]]{0,2}(?:: ?&?[\w|<>\[\] ]{1,24}?| \*?string|\[\d*\])?[ \t]*(:{1,3}=|[?.+]=|=>|===?|[:=,>]|"\s+value=| is:? )|([ \t(]))` +
		`[ \t]*(?:\(?\n[ \t]*)?(?:\[\]byte\(|[bru@]|String::from\(|\\)?(?:"([^"\n]*?)\\?"|'([^'\n]*)'|` + "`([^`\n]*)`" + `|([^\s\\"'<>;&,(){}\[\]]+))`)
})

// valueField leads from the name to the value in lists of pairs, such as a container's variables.
var valueField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:["'],?\s+|["'],|\s*\n\s+)["']?[vV]alue\b`) })

// assignedSecret finds the value in forms such as password = "…", "token": "…" and KEY=….
func assignedSecret(text string, word span) span {
	name := text[word.start:word.end]
	role := roleOf(name)
	if role == ordinary {
		return span{}
	}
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
	if between[0] == '(' && !quoted {
		return span{}
	} else if loose && !setter && between[0] != '"' && between[0] != '\'' || strings.Contains(between, "\n") {
		role = key
	}
	if !quoted && (loose && !strings.HasPrefix(name, "--") && !strings.ContainsAny(value, "0123456789") || !bareLiteral(name, between, value, rest[end:])) {
		return span{}
	}
	if random(value) && !notCredential(value) || role == password && !standIn(value, strings.Contains(between, ",")) {
		return span{word.end + start, word.end + end}
	}
	return span{}
}

// bareLiteral tells an unquoted value in a settings file or a command from an expression in code.
func bareLiteral(name, between, value, after string) bool {
	if strings.HasPrefix(after, "(") || strings.HasPrefix(after, "[") || strings.HasPrefix(after, "{") || strings.ContainsAny(value[:1], "$*!-%") {
		return false
	}
	if random(value) {
		return between == "=" || !strings.HasPrefix(value, "0x") && (wordShare(value) < 0.3 || len(value) >= 32 || value == strings.ToLower(value) && !strings.ContainsAny(value, "._"))
	}
	line, _, _ := strings.Cut(after, "\n")
	line = strings.TrimSpace(line)
	alone := line == "" || line[0] == '#' || line[0] == '<'
	identifier := skip(value, 0, ".") == len(value)
	switch {
	case between == "=" && (name == strings.ToUpper(name) || strings.HasPrefix(name, "--")):
		return !strings.HasPrefix(after, ",") && !strings.HasPrefix(after, ")") && !strings.Contains(value, ".")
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

// addressSecret finds the password in scheme://user:password@host, and the path of a webhook.
func addressSecret(text string, word span) span {
	rest := text[word.end:min(len(text), word.end+600)]
	if name := text[word.start:word.end]; name == "-u" || name == "--user" { // curl
		user, secret, _ := strings.Cut(strings.TrimLeft(rest, ` ="'`), ":")
		secret = strings.TrimLeft(secret, `"'`)
		if end := strings.IndexAny(secret+" ", " \n\"'"); skip(user, 0, ".@") == len(user) && !standIn(secret[:end], true) && strings.Trim(user, "0123456789") != "" {
			start := word.end + len(rest) - len(secret)
			return span{start, start + end}
		}
	}
	if !strings.HasPrefix(rest, "://") {
		return span{}
	}
	address := rest[3:]
	address = address[:strings.IndexAny(address+" ", " \t\n\"'`<>")]
	base := word.end + 3
	for _, hook := range [...]string{"hooks.slack.com/", ".webhook.office.com/", "discord.com/api/webhooks/", "api.telegram.org/bot"} {
		if _, secret, ok := strings.Cut(address, hook); ok && random(secret) && !notCredential(secret) {
			return span{base + len(address) - len(secret), base + len(address)}
		}
	}
	authority, _, _ := strings.Cut(address, "/")
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return span{}
	}
	user, secret, hasPassword := strings.Cut(authority[:at], ":")
	if !hasPassword && random(user) {
		return span{base, base + at}
	}
	if hasPassword && secret != user && (!standIn(secret, false) || random(secret) && !notCredential(secret)) {
		return span{base + len(user) + 1, base + at}
	}
	return span{}
}

// labelledSecret finds a value by what stands before it: a label in Chinese, or mysql's -p.
func labelledSecret(text string, word span) span {
	before, labelled := text[max(0, word.start-120):word.start], false
	if strings.HasPrefix(text[word.start:], "-p") {
		line := before[strings.LastIndexByte(before, '\n')+1:]
		labelled = strings.HasSuffix(line, " ") && (strings.Contains(line, "mysql") || strings.Contains(line, "mariadb"))
		word.start += len("-p")
	} else if label := strings.TrimRight(before, ` :="'`); label != "" && label[len(label)-1] >= utf8.RuneSelf {
		if label = strings.TrimRight(label, "：是为 "); len(label) < len(before) {
			labelled = slices.ContainsFunc([]string{"密码", "密钥", "秘钥", "口令", "令牌"}, func(name string) bool { return strings.HasSuffix(label, name) })
		}
	}
	if !labelled {
		return span{}
	}
	end := skip(text, word.start, "!@#$%^*+/=")
	if value := text[word.start:end]; random(value) || !standIn(value, true) && !typeName(value) {
		return span{word.start, end}
	}
	return span{}
}

// headerSecret finds the credential after an authorization scheme.
func headerSecret(text string, word span) span {
	if scheme := text[word.start:word.end]; scheme != "Bearer" && scheme != "bearer" && scheme != "Basic" || !strings.HasPrefix(text[word.end:], " ") {
		return span{}
	}
	if secret := keyAt(text, word.end+1); random(text[secret.start:secret.end]) {
		return secret
	}
	return span{}
}
