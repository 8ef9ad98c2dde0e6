package redact

import (
	"regexp"
	"strings"
	"sync"
)

// setting is a name that stands for a password, in its line. Its methods each read one family of formats.
type setting struct {
	text   string
	name   string // with any dotted path, as in spring.datasource.password
	start  int    // of name
	end    int
	before string // the line up to name
	role   role
}

// settingPassword finds the password that a setting gives, however ordinary the password looks.
func settingPassword(text string, word span, role role) span {
	s := setting{text: text, start: word.start, end: word.end, role: role}
	for s.start > max(0, word.start-reach) && (isWord(text[s.start-1]) || text[s.start-1] == '.') && !endsWithAny(text[:s.start-1], `\`) {
		s.start--
	}
	s.name, s.before = text[s.start:s.end], lineBefore(text, s.start)
	if isLabel(word.in(text)) {
		return span{}
	}
	for _, format := range [...]func(*setting) span{
		(*setting).inConnectionString, (*setting).onOwnLine, (*setting).inQuotes, (*setting).inCommand,
		(*setting).inMarkup, (*setting).inFlowMapping, (*setting).asDefault,
	} {
		if value := format(&s); !value.empty() && chosenPassword(word.in(text), value.in(text)) {
			return value
		}
	}
	return span{}
}

// acceptsQuoted tells a password in quotes from a label or a constant that names a field.
func (s *setting) acceptsQuoted(value string, certain bool) bool {
	if certain {
		return hasDigit(value) || !isMessage(value)
	}
	kind := kindAround(s.text, s.start)
	if s.role == pass && kind == sourceCode || isMessage(value) {
		return false
	}
	return kind == settingsFile || !namesPassword(value) && (kind == unknownKind || !allCapitals(value) && !strings.ContainsAny(value, ".:"))
}

// quotedLink leads from a name to the quote that opens its value.
var quotedLink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\\?["'])?\]?[ \t]*(=>|:=|[:=,])[ \t]*\\?["']`)
})

// inQuotes reads a quoted value anywhere in a line: an attribute, compact JSON, a call's argument.
func (s *setting) inQuotes() span {
	link := quotedLink().FindStringSubmatch(lineAfter(s.text, s.end))
	if link == nil {
		return span{}
	}
	opening := s.end + len(link[0])
	value, _ := quotedAt(s.text, opening-1)
	if endsWithAny(s.text[:opening-1], `\`) {
		value = until(s.text, opening, `\`)
	}
	// After a comma, only a variable's name announces a value, as in define('DB_PASSWORD', 'x').
	isCall := allCapitals(s.name) && endsWithAny(s.before, quotes) && endsWithAny(strings.TrimRight(s.before, quotes+" "), "(") && !allCapitals(value.in(s.text))
	// The quote may close a string that the name is in, as in "password=" + value + "&".
	closes := !startsWithAny(link[0], quotes+`\`) && strings.Count(s.before, s.text[opening-1:opening])%2 == 1
	if link[1] == "," && !isCall || closes || value.empty() || !s.acceptsQuoted(value.in(s.text), false) {
		return span{}
	}
	return value
}

// asDefault reads the value that a variable falls back on, as in ${DB_PASSWORD:-x} and Terraform's variables.
func (s *setting) asDefault() span {
	if strings.HasSuffix(s.before, "${") && startsWithAny(s.text[s.end:], ":-=") && !strings.HasPrefix(s.text[s.end:], ":?") {
		return until(s.text, skipAny(s.text, s.end, ":-="), "}")
	}
	if content(s.before) != `variable "` {
		return span{}
	}
	block, _, _ := strings.Cut(ahead(s.text, s.end, reach), "}")
	if before, _, ok := strings.Cut(block, " default "); ok {
		value, _ := quotedAt(s.text, skipAny(s.text, s.end+len(before)+len(" default "), blanks+"="))
		return value
	}
	return span{}
}

// inFlowMapping reads YAML's {user: me, password: mine}, which only its surroundings tell from JavaScript.
func (s *setting) inFlowMapping() span {
	if !strings.HasPrefix(s.text[s.end:], ": ") || !strings.Contains(s.before, ": {") || kindAround(s.text, s.start) == sourceCode {
		return span{}
	}
	if value := until(s.text, s.end+2, blanks+quotes+",}"); !isReference(value.in(s.text)) && !isType(value.in(s.text)) && !isExpression(value.in(s.text)) {
		return value
	}
	return span{}
}
