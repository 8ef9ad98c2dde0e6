package redact

import (
	"strings"
)

// role is what a name says about the value given to it.
type role uint8

const (
	ordinary role = iota
	key           // secret if it looks generated
	pass          // a password in a settings file, and otherwise like a key
	password      // secret unless it is plainly a stand-in
)

func roleOf(name string) (found role) {
	if len(name) < 2 || len(name) > 80 || !hasStem(name) {
		return ordinary
	}
	previous := ""
	for _, part := range nameSplitter.Words(name) {
		part = strings.ToLower(part)
		switch {
		case strings.HasSuffix(part, "password"), strings.HasSuffix(part, "passwd"), part == "passphrase", part == "passcode",
			oneOf(part, "requirepass masterauth storepass keypass rootpw bindpw sshpass"), strings.HasSuffix(part, "secret"),
			(part == "pass" || part == "pwd" || part == "pw") && account(previous), strings.HasSuffix(part, "pass") && account(strings.TrimSuffix(part, "pass")),
			strings.HasSuffix(part, "pwd") && account(strings.TrimSuffix(part, "pwd")),
			part == "key" && previous == "secret":
			found = password
		case oneOf(part, "pass pwd pw psk") && !oneOf(previous, "proxy fastcgi uwsgi grpc first second last render single multi one two by must"):
			found = pass
		case found >= pass && oneOf(part, "prod production dev staging test local old new primary replica"):
		case (part == "key" || part == "keys") && lookupKey(previous):
			found = ordinary
		case part == "key", part == "keys", part == "token", part == "tokens", part == "secrets", part == "auth", part == "credential", part == "credentials", part == "creds",
			part == "authorization", part == "pass", part == "pwd", part == "pat", part == "sig", part == "session", part == "cookie",
			strings.HasSuffix(part, "apikey"), strings.HasSuffix(part, "token"), part == "accesskey", part == "secretkey", part == "privatekey":
			found = key
		case found != ordinary && describes(part):
			found = ordinary
		case found >= pass:
			found = key
		}
		previous = part
	}
	return found
}

// hasStem is a quick test that rules out most names. Every word that roleOf knows has one of these stems.
func hasStem(name string) bool {
	const lowerCase = 0x20
	for i := 1; i < len(name); i++ {
		pair := [2]byte{name[i-1] | lowerCase, name[i] | lowerCase}
		if pair == [2]byte{'p', 'w'} {
			return true
		}
		if i+1 < len(name) {
			switch string([]byte{pair[0], pair[1], name[i+1] | lowerCase}) {
			case "pas", "psk", "sec", "key", "tok", "aut", "cre", "pat", "sig", "ses", "coo":
				return true
			}
		}
	}
	return false
}

// lastPart returns the last word of a name, in lower case.
func lastPart(name string) (last string) {
	for _, part := range nameSplitter.Words(name) {
		last = part
	}
	return strings.ToLower(last)
}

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
