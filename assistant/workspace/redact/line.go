package redact

import "strings"

// exportCommands set a variable in a shell, a Dockerfile or a server's configuration.
const exportCommands = "export ENV ARG set SET setx setenv SetEnv"

// lineAssignment is how a line gives a value to the name that it starts with.
type lineAssignment struct {
	sign    string // "" if only a space separates them
	start   int    // of the value
	tight   bool   // no space follows the sign
	certain bool   // the form is a setting in any text, as a variable in capitals is
}

// onOwnLine reads YAML, properties, INI, TOML, JSON, Dockerfiles and the like.
func (s *setting) onOwnLine() span {
	line, ok := s.assignment()
	if !ok {
		return span{}
	}
	start := line.start
	if line.sign == ":" && startsWithAny(s.text[start:], "&!") { // YAML's anchor or tag
		if end := skip(s.text, start+1, "!"); startsWithAny(s.text[end:], " ") {
			start = end + 1
		}
	}
	if value, ok := quotedAt(s.text, start); ok {
		rest := withoutComment(lineAfter(s.text, value.end+1))
		if !consistsOf(rest, blanks+`,\`) || !s.acceptsQuoted(value.in(s.text), line.certain) {
			return span{}
		}
		return value
	}
	value := strings.TrimSuffix(withoutComment(lineAfter(s.text, start)), ` \`)
	isBlock := start == line.start && oneOf(value, "| |- |+ > >- >+")
	if line.sign == ":" && (isBlock || value == "" && kindAround(s.text, s.start) != sourceCode) {
		return s.valueBelow(start)
	}
	commandFollows := line.certain && line.tight && strings.ContainsAny(value, blanks)
	if value == "" || commandFollows || !s.acceptsBare(value, line) {
		return span{}
	}
	return span{start, start + len(value)}
}

// assignment fails unless the name is the first thing in its line, and is given a value.
func (s *setting) assignment() (line lineAssignment, ok bool) {
	lead := strings.Trim(content(s.before), blanks+quotes+"#;")
	if lead != "" && !oneOf(lead, exportCommands) {
		return line, false
	}
	afterName := s.end
	if endsWithAny(s.before, quotes) {
		if !startsWithAny(s.text[s.end:], quotes) {
			return line, false // the quotes are around the whole pair
		}
		afterName++
	}
	signStart := skipAny(s.text, afterName, blanks)
	signEnd := skipAny(s.text, signStart, ":=?")
	line = lineAssignment{sign: s.text[signStart:signEnd], start: skipAny(s.text, signEnd, blanks)}
	line.tight = line.sign != "" && line.start == signEnd
	line.certain = lead != "" || line.sign == "" || allCapitals(s.name) && signStart == s.end && (line.sign == ":" || line.tight)
	switch line.sign {
	case "":
		return line, line.start > afterName && (lead != "" || s.isDirective())
	case ":": // only Java's properties may omit the space before a value
		return line, !line.tight || strings.Contains(s.name, ".") || lineAfter(s.text, line.start) == ""
	}
	return line, oneOf(line.sign, "= := ?=")
}

// isDirective reports whether the name takes its value after a space, as in redis.conf or .msmtprc.
func (s *setting) isDirective() bool {
	if oneOf(s.name, "requirepass masterauth rootpw bindpw auth_pass storePassword keyPassword") {
		return true
	}
	if strings.Contains(s.name, ".") && s.before == "" { // Java's properties need no sign
		return len(strings.Fields(lineAfter(s.text, s.end))) == 1 && kindAround(s.text, s.start) != sourceCode
	}
	if !oneOf(s.name, "password passwd") || len(strings.Fields(lineAfter(s.text, s.end))) != 1 || kindAround(s.text, s.start) == sourceCode {
		return false
	}
	for _, line := range neighbours(s.text, s.start) {
		if fields := strings.Fields(line); len(fields) == 2 && oneOf(fields[0], "user username login host machine") && !isType(fields[1]) {
			return true
		}
	}
	return false
}

// acceptsBare tells a password with no quotes from a type, a variable or an expression.
func (s *setting) acceptsBare(value string, line lineAssignment) bool {
	owner, _, _ := strings.Cut(s.name, ".")
	if endsWithAny(value, ",;({[") || isType(value) || isExpression(value) || oneOf(owner, "self this cls") {
		return false
	}
	passedOn := isReference(value) && namesPassword(value) && (!line.certain || strings.ContainsAny(value, "._"))
	switch kind := kindAround(s.text, s.start); {
	case kind == settingsFile:
		return line.certain || !isMessage(value)
	case isMessage(value) || passedOn:
		return false
	case line.certain:
		return line.sign == "=" || kind == unknownKind || !isReference(value)
	case kind == sourceCode:
		return false
	}
	return (s.role == password || strings.ContainsAny(s.name, "_.")) && !s.resemblesCode(value, line)
}

// resemblesCode judges a line by its layout, where nothing around it says what it is.
func (s *setting) resemblesCode(value string, line lineAssignment) bool {
	const shortestPIN = 6
	spaced := startsWithAny(s.text[s.end:], blanks)
	indented := len(s.before)-marginEnd(s.before) > 1
	constant := allCapitals(value) && (!consistsOf(value, digits) || len(value) < shortestPIN) || strings.HasPrefix(value, "0x")
	if spaced {
		return indented || constant || isReference(value)
	}
	return indented && isReference(value) && (line.sign != ":" || strings.Contains(value, "."))
}

// valueBelow reads a value that stands on the line below its name, indented further.
func (s *setting) valueBelow(from int) span {
	i := strings.IndexByte(ahead(s.text, from, reach), '\n')
	if i < 0 {
		return span{}
	}
	line := lineAfter(s.text, from+i+1)
	value := content(line)
	isListItem := strings.Contains(line, "- ") && line[0] != '-'
	nested := isListItem || containsOneOf(line, "--- :")
	if contentStart(line) <= contentStart(s.before) || nested || isMessage(value) || isExpression(value) || isType(value) {
		return span{}
	}
	start := from + i + 1 + contentStart(line)
	if inside, ok := quotedAt(s.text, start); ok {
		return inside
	}
	return span{start, start + len(value)}
}
