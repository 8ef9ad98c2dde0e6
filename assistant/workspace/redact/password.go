package redact

import (
	"slices"
	"strings"
	"unicode"
)

// chosenPassword reports whether a value that stands where a password belongs is one that
// somebody chose, and not a template, a path, a keyword or a stand-in.
func chosenPassword(name, value string) bool {
	const shortest = 4
	lower := strings.ToLower(value)
	switch {
	case len(value) < shortest || len(value) >= reach-1 || consistsOf(lower, "x*.-_#?0 ") || strings.EqualFold(value, strings.TrimLeft(name, "-")):
		return false
	case containsOneOf(value, "${ {{ $( #{ %( %s %v %q :// ... ENC( {cipher}") || isTemplate(value):
		return false
	case scrambled(value):
		return true
	case startsWithAny(value, `$/\~<[{(*&!=+-.,:`) || value[0] == ' ' || containsOneOf(lower, "your example placeholder redacted changeme env: file: vault: arn:"):
		return false
	}
	return hasDigit(value) && !isType(value) || !allParts(value, standInWords)
}

// isTemplate reports whether a value is a variable between marks, such as %NAME% or @name@.
func isTemplate(value string) bool {
	return startsWithAny(value, "%@_") && value[len(value)-1] == value[0] || startsWithAny(value, "<{") && endsWithAny(value, ">}") ||
		value[0] == '$' && skip(value, 1, ":") == len(value) && (allCapitals(value) || !scrambled(value))
}

// standInWords make up the values that describe a password, or switch one on or off.
const standInWords = `password passwords passwd pass pwd pw passphrase secret secrets token key api my the a some db database user username admin root new old ` +
	`here goes change me to be it set this replace insert enter with todo tbd fixme dummy sample hidden masked unset empty not no yes on off ` +
	`true false none null nil undefined required optional default auto prompt ask stdin env file value values string text plain plaintext ` +
	`hash hashed encrypted encoded input data arg args param field option enabled disabled always never read write name raw current result foo bar xxx`

// allParts reports whether a value has words, and all of them are in list.
func allParts(value, list string) bool {
	found := false
	for _, part := range nameSplitter.Words(value) {
		if !oneOf(strings.ToLower(part), list) {
			return false
		}
		found = true
	}
	return found
}

// anyPart reports whether one of a value's words is in list.
func anyPart(value, list string) bool {
	for _, part := range nameSplitter.Words(value) {
		if oneOf(strings.ToLower(part), list) {
			return true
		}
	}
	return false
}

// isLabel reports whether a name is that of a message about a password, or of where a password is kept.
func isLabel(name string) bool { return anyPart(name, labelWords) }

const labelWords = `forgot forgotten reset confirm show hide change enter invalid wrong incorrect missing no ask prompt existing ` +
	`err error has is use require allow skip label pull`

func mentionsPassword(value string) bool {
	return containsOneOf(strings.ToLower(value), "pass pwd secret token credential")
}

// namesPassword reports whether one of a value's words is a name for a password, as in "user_password".
func namesPassword(value string) bool {
	return anyPart(value, "password passwords passwd passphrase pass pwd pw secret secrets token credential credentials")
}

// isReference reports whether a value reads as the name of a variable or of a field.
func isReference(value string) bool {
	if !isIdentifier(value) {
		return false
	}
	_, field, _ := strings.Cut(value, ".")
	return mentionsPassword(value) || len(value) < 4 || field != "" && !isDigit(field[0]) || !hasDigit(value) && strings.Contains(value, "_")
}

// isExpression reports whether a value reads as a call, an index or an operation.
func isExpression(value string) bool {
	head := skip(value, 0, ".:?$@")
	return startsWithAny(value[head:], "([<") && (strings.ContainsAny(value, quotes) || endsWithAny(value, ")]>")) ||
		containsOneOf(value, "-> :: || && =>") || strings.Contains(value, " ") && strings.ContainsAny(value, "=+|?(")
}

// isType reports whether a value names a type.
func isType(value string) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(value, "&*[]"), " ")
	return oneOf(strings.TrimRight(strings.ToLower(first), digits+"?!"), "str string bytes byte bytearray bool boolean int uint u i float sha base md number "+
		"integer any unknown object void char varchar text buffer secretstr secretbytes securestring anystr list dict optional") || strings.HasSuffix(first, "Array")
}

// isMessage reports whether a value is a phrase or a translated word, as in a file of labels.
func isMessage(value string) bool {
	if strings.Contains(value, " ") {
		return !passphrase(value)
	}
	otherScript := strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII && !unicode.Is(unicode.Latin, r) })
	return otherScript && !hasDigit(value) || oneOf(strings.ToLower(strings.TrimSuffix(value, ":")),
		"passwort kennwort wachtwoord senha salasana adgangskode passord heslo parola parolă lozinka geslo contraseña contrasenya lösenord hasło şifre jelszó")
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
	if containsOneOf(lower, "pass pwd secret token example change your required hidden string redacted dummy placeholder") {
		return true
	}
	return inList || allCapitals(value) || strings.ContainsAny(value, "._:") || len(value) != len([]rune(value))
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
