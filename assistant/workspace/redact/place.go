package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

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
	if !strings.HasPrefix(rest, ":") {
		return span{}
	} else if !strings.HasPrefix(rest, "://") {
		secret, _, found := strings.Cut(rest[1:], "@tcp(") // Go's driver for MySQL
		if found && !strings.ContainsAny(secret, "\n\"'`") && !standIn(secret, false) {
			return span{word.end + 1, word.end + 1 + len(secret)}
		}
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
	if hasPassword && secret != user && (!standIn(secret, false) || scrambled(secret) || random(secret) && !notCredential(secret)) {
		return span{base + len(user) + 1, base + at}
	}
	return span{}
}

// labelledSecret finds a value by what stands before it: a label in Chinese, SQL's IDENTIFIED BY, a program's -p, or a login.
func labelledSecret(text string, word span) span {
	before, labelled := text[max(0, word.start-120):word.start], false
	line := before[strings.LastIndexByte(before, '\n')+1:]
	if strings.HasSuffix(line, " -p ") {
		labelled = strings.HasSuffix(line, "sshpass -p ") || strings.Contains(line, " login ")
	} else if strings.HasSuffix(line, " password ") { // as in a .netrc
		labelled = strings.Contains(before, "machine ") && strings.Contains(before, "login ")
	} else if strings.HasPrefix(text[word.start:], "-p") {
		labelled = strings.HasSuffix(line, " ") && (strings.Contains(line, "mysql") || strings.Contains(line, "mariadb"))
		word.start += len("-p")
	} else if strings.HasSuffix(before, "IDENTIFIED BY '") || strings.HasSuffix(before, "identified by '") {
		labelled = true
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
	if scheme := text[word.start:word.end]; scheme != "Bearer" && scheme != "bearer" && scheme != "Basic" && scheme != "basic" || !strings.HasPrefix(text[word.end:], " ") {
		return span{}
	}
	if secret := keyAt(text, word.end+1); random(text[secret.start:secret.end]) {
		return secret
	}
	return span{}
}
