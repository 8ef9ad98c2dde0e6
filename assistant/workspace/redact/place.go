package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// addressSecret finds the password in scheme://user:password@host, and the path of a webhook.
func addressSecret(text string, word span) span {
	const longestAddress = 600
	rest := ahead(text, word.end, longestAddress)
	if name := text[word.start:word.end]; name == "-u" || name == "--user" { // curl
		user, secret, _ := strings.Cut(strings.TrimLeft(rest, ` ="'`), ":")
		secret = strings.TrimLeft(secret, `"'`)
		if end := strings.IndexAny(secret+" ", " \n\"'"); skip(user, 0, ".@") == len(user) && (!standIn(secret[:end], true) || secret[:end] != user && strings.Contains(lineBefore(text, word.start), "curl") && chosenPassword("", secret[:end])) && strings.Trim(user, "0123456789") != "" {
			start := word.end + len(rest) - len(secret)
			return span{start, start + end}
		}
	}
	if !strings.HasPrefix(rest, ":") {
		return span{}
	} else if oracle, ok := strings.CutPrefix(rest, ":thin:"); ok && word.in(text) == "oracle" {
		login := until(text, word.end+len(rest)-len(oracle), blanks+"@")
		if _, secret, _ := strings.Cut(login.in(text), "/"); chosenPassword("", secret) {
			return span{login.end - len(secret), login.end}
		}
		return span{}
	} else if !strings.HasPrefix(rest, "://") {
		secret, _, found := strings.Cut(rest[1:], "@tcp(") // Go's driver for MySQL
		if found && !strings.ContainsAny(secret, "\n\"'`") && (!standIn(secret, false) || !namesPassword(secret) && chosenPassword("", secret)) {
			return span{word.end + 1, word.end + 1 + len(secret)}
		}
		return span{}
	}
	address := rest[3:]
	address = address[:strings.IndexAny(address+" ", " \t\n\"'`<>")]
	base := word.end + 3
	for _, hook := range [...]string{"hooks.slack.com/", ".webhook.office.com/", "discord.com/api/webhooks/", "api.telegram.org/bot"} {
		if _, secret, ok := strings.Cut(address, hook); ok && generated(secret) {
			return span{base + len(address) - len(secret), base + len(address)}
		}
	}
	authority, _, _ := strings.Cut(address, "/")
	at := strings.LastIndexByte(authority, '@')
	if at < 0 { // a slash in a generated password is often left unescaped
		login, _, found := strings.Cut(address, "@")
		if user, secret, _ := strings.Cut(login, ":"); found && !strings.Contains(user, "/") && scrambled(secret) && !strings.HasPrefix(strings.TrimLeft(secret, "0123456789"), "/") {
			return span{base + len(user) + 1, base + len(login)}
		}
		return span{}
	}
	user, secret, hasPassword := strings.Cut(authority[:at], ":")
	if !hasPassword && random(user) {
		return span{base, base + at}
	}
	if hasPassword && secret != user && (!standIn(secret, false) || scrambled(secret) || generated(secret) || !namesPassword(secret) && chosenPassword("", secret)) {
		return span{base + len(user) + 1, base + at}
	}
	return span{}
}

// labelledSecret finds a value after a label in Chinese, or after a login as in a .netrc.
func labelledSecret(text string, word span) span {
	const longestLabel = 24
	before := text[max(0, word.start-longestLabel):word.start]
	if strings.HasSuffix(before, " password ") {
		entry := text[max(0, word.start-reach/2):word.start]
		if value := argumentAt(text, word.start); strings.Contains(entry, "machine ") && strings.Contains(entry, "login ") && chosenPassword("", value.in(text)) {
			return value
		}
	}
	label := before
	for endsWithAny(label, ` :="'`) {
		label = label[:len(label)-1]
	}
	if label == "" || label[len(label)-1] < utf8.RuneSelf {
		return span{}
	}
	label = strings.TrimRight(label, "：是为 ")
	if len(label) == len(before) || !slices.ContainsFunc([]string{"密码", "密钥", "秘钥", "口令", "令牌"}, func(name string) bool { return strings.HasSuffix(label, name) }) {
		return span{}
	}
	end := skip(text, word.start, "!@#$%^*+/=")
	if value := text[word.start:end]; random(value) || !standIn(value, true) && !isType(value) {
		return span{word.start, end}
	}
	return span{}
}

// headerSecret finds the credential after an authorization scheme.
func headerSecret(text string, word span) span {
	if scheme := text[word.start:word.end]; scheme != "Bearer" && scheme != "bearer" && scheme != "Basic" && scheme != "basic" || !strings.HasPrefix(text[word.end:], " ") {
		return span{}
	}
	if secret := keyAt(text, word.end+1); random(text[secret.start:secret.end]) {
		return secret
	}
	return span{}
}
