package redact

import "strings"

// sqlPassword finds the password in IDENTIFIED BY 'x', IDENTIFIED WITH a BY 'x', PASSWORD 'x' and PASSWORD('x').
func sqlPassword(text string, word span) span {
	var value span
	switch word.in(text) {
	case "IDENTIFIED", "identified":
		value = identifiedBy(text, word)
	case "PASSWORD", "password":
		if inAccountStatement(text, word) || word.in(text) == "PASSWORD" && strings.HasPrefix(text[word.end:], " '") {
			value = sqlLiteral(text, word.end)
		}
	}
	if value.empty() || !chosenPassword("", value.in(text)) {
		return span{}
	}
	return value
}

func identifiedBy(text string, word span) span {
	by := " by"
	if allCapitals(word.in(text)) {
		by = " BY"
	}
	method, _, found := strings.Cut(lineAfter(text, word.end), by)
	if !found || method != "" && !strings.HasPrefix(strings.ToLower(method), " with ") || by == " by" && !inAccountStatement(text, word) {
		return span{}
	}
	start := word.end + len(method) + len(by)
	if value := sqlLiteral(text, start); !value.empty() || !inAccountStatement(text, word) {
		return value
	}
	return argumentAt(text, skipAny(text, start, blanks)) // Oracle needs no quotes
}

// inAccountStatement reports whether a word follows the start of a statement about an account.
func inAccountStatement(text string, word span) bool {
	previous := ""
	for field := range strings.FieldsSeq(strings.ToLower(text[max(0, word.start-reach/2):word.start])) {
		if oneOf(previous, "create alter") && oneOf(field, "user role login") || previous == "set" && field == "password" || previous == "grant" && oneOf(field, "all select usage connect") {
			return true
		}
		previous = field[strings.LastIndexAny(field, quotes+";(+-")+1:]
	}
	return previous == "set"
}

// sqlLiteral returns the string that follows a keyword, which may itself stand in a program's string.
func sqlLiteral(text string, from int) span {
	start := skipAny(text, from, blanks+"(=\r\n")
	if strings.HasPrefix(text[start:], "N'") {
		start++
	} else if strings.HasPrefix(text[start:], `\'`) || strings.HasPrefix(text[start:], `\"`) {
		return until(text, start+2, `\`)
	}
	value, _ := quotedAt(text, start)
	return value
}
