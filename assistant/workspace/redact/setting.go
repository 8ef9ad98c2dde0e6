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

// inConnectionString reads ODBC, JDBC, libpq and query strings, and the options of a mount.
func (s *setting) inConnectionString() span {
	sign := skipAny(s.text, s.end, " ")
	if !startsWithAny(s.text[sign:], "=") || strings.Contains(s.name, ".") {
		return span{}
	}
	start, after := skipAny(s.text, sign+1, " "), lineAfter(s.text, s.end)
	tight := start == s.end+1
	if tight && endsWithAny(s.before, "?&") {
		return until(s.text, start, blanks+quotes+`&#<>)\`)
	}
	if value := until(s.text, start, blanks+quotes+";("); tight && oneOf(s.name, "Password Pwd PWD") && startsWithAny(s.text[value.end:], ";") && !namesPassword(value.in(s.text)) && !startsWithAny(value.in(s.text), "{") {
		return value
	}
	if !containsOneOf(strings.ReplaceAll(strings.ToLower(s.before+after), " =", "="), "server= host= source= database= dbname= catalog= id= user= username= driver= dsn= port= ssl= jdbc:") {
		return span{}
	}
	var value span
	switch previous := strings.TrimRight(s.before, " "); {
	case endsWithAny(previous, ";") && (tight || strings.ContainsAny(previous, quotes)), endsWithAny(previous, quotes+"=") && strings.Contains(after, ";"):
		value = until(s.text, start, quotes+";<")
	case tight && endsWithAny(s.before, ",") && !strings.ContainsAny(s.before, "({"):
		value = until(s.text, start, blanks+quotes+",")
	case tight && !endsWithAny(previous, ",(") && (s.before != previous || endsWithAny(s.before, quotes)):
		value = until(s.text, start, blanks+quotes+`\`)
		if endsWithAny(value.in(s.text), ",()") {
			return span{}
		}
	default:
		return span{}
	}
	if inside, ok := quotedAt(s.text, start); ok && (s.text[start] == '\'' || !strings.Contains(s.before, `"`)) {
		return inside
	}
	if startsWithAny(s.text[start:], "{") { // ODBC's quotes, unless they hold a template's variable
		if inside := until(s.text, start+1, "}"); !isReference(inside.in(s.text)) {
			return inside
		}
	}
	return span{value.start, value.start + len(strings.TrimRight(value.in(s.text), " "))}
}

// onOwnLine reads YAML, properties, INI, TOML, JSON, Dockerfiles and the like.
func (s *setting) onOwnLine() span {
	lead := strings.Trim(s.before[contentStart(s.before):], blanks+quotes+"#;")
	if lead != "" && !oneOf(lead, "export ENV ARG set SET setx setenv SetEnv") {
		return span{}
	}
	afterName := s.end
	if endsWithAny(s.before, quotes) && startsWithAny(s.text[s.end:], quotes) {
		afterName++
	} else if endsWithAny(s.before, quotes) { // the quotes are around the whole pair
		return span{}
	}
	signStart := skipAny(s.text, afterName, blanks)
	signEnd := skipAny(s.text, signStart, ":=?")
	sign, start := s.text[signStart:signEnd], skipAny(s.text, signEnd, blanks)
	if sign == "" && (start == afterName || lead == "" && !s.isDirective()) || sign != "" && !oneOf(sign, ": = := ?=") {
		return span{}
	}
	// A variable in capitals or a command's argument is a setting in any text.
	certain := lead != "" || sign == "" || allCapitals(s.name) && signStart == s.end && (sign == ":" || start == signEnd)
	if sign == ":" && startsWithAny(s.text[start:], "&!") && startsWithAny(s.text[skip(s.text, start+1, "!"):], " ") { // an anchor or a tag
		start = skip(s.text, start+1, "!") + 1
	}
	if value, ok := quotedAt(s.text, start); ok {
		if rest := withoutComment(lineAfter(s.text, value.end+1)); consistsOf(rest, blanks+`,\`) && s.acceptsQuoted(value.in(s.text), certain) {
			return value
		}
		return span{}
	}
	value := span{start, start + len(strings.TrimSuffix(withoutComment(lineAfter(s.text, start)), ` \`))}
	if sign == ":" && (oneOf(value.in(s.text), "| |- |+ > >- >+") && start == skipAny(s.text, signEnd, blanks) || value.empty() && kindAround(s.text, s.start) != sourceCode) {
		return s.valueBelow(value.end)
	}
	if sign == "=" && start == signEnd && allCapitals(s.name) && strings.ContainsAny(value.in(s.text), blanks) {
		return span{} // more variables or a command follow
	}
	if value.empty() || sign == ":" && start == signEnd && !strings.Contains(s.name, ".") || !s.acceptsBare(value.in(s.text), sign, certain) {
		return span{}
	}
	return value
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

// acceptsBare tells a password with no quotes from a type, a variable or an expression.
func (s *setting) acceptsBare(value, sign string, certain bool) bool {
	if endsWithAny(value, ",;({[") || isType(value) || isExpression(value) || oneOf(strings.SplitN(s.name, ".", 2)[0], "self this cls") {
		return false
	}
	kind := kindAround(s.text, s.start)
	switch {
	case kind == settingsFile:
		return certain || !isMessage(value)
	case isMessage(value) || isReference(value) && namesPassword(value) && (!certain || strings.ContainsAny(value, "._")):
		return false
	case certain:
		return sign == "=" || kind == unknownKind || !isReference(value)
	case kind == sourceCode:
		return false
	}
	// With no evidence around it, an assignment with spaces is taken for code if it is indented or gives a constant.
	const shortestPIN = 6
	spaced := startsWithAny(s.text[s.end:], blanks)
	indented := len(s.before)-marginEnd(s.before) > 1
	constant := allCapitals(value) && (!consistsOf(value, digits) || len(value) < shortestPIN) || strings.HasPrefix(value, "0x")
	variable := isReference(value) && (sign != ":" && (spaced || indented) || strings.Contains(value, ".") && indented)
	return (s.role == password || strings.ContainsAny(s.name, "_.")) && !variable && (!spaced || !indented && !constant)
}

// valueBelow reads a value that stands on the line below its name, indented further.
func (s *setting) valueBelow(from int) span {
	i := strings.IndexByte(ahead(s.text, from, reach), '\n')
	if i < 0 {
		return span{}
	}
	line := lineAfter(s.text, from+i+1)
	value := content(line)
	if contentStart(line) <= contentStart(s.before) || containsOneOf(line, "--- :") || strings.Contains(line, "- ") && line[0] != '-' || isMessage(value) || isExpression(value) || isType(value) {
		return span{}
	}
	start := from + i + 1 + contentStart(line)
	if inside, ok := quotedAt(s.text, start); ok {
		return inside
	}
	return span{start, start + len(value)}
}

// inCommand reads flags, Java's -D properties, and variables that are set within a line.
func (s *setting) inCommand() span {
	isFlag := s.name[0] == '-' && (s.before == "" || endsWithAny(s.before, blanks+quotes+"="))
	rest := lineAfter(s.text, s.end)
	switch {
	case strings.HasPrefix(rest, "=") && endsWithAny(s.before, quotes) && (isFlag || allCapitals(s.name) || strings.Contains(s.name, ".") || content(s.before[:len(s.before)-1]) == ""):
		if value := until(s.text, s.end+1, s.before[len(s.before)-1:]+blanks+`\`); !startsWithAny(value.in(s.text), quotes) {
			return value
		}
		return argumentAt(s.text, s.end+1)
	case strings.HasPrefix(rest, "=") && (isFlag || allCapitals(s.name) || containsOneOf(s.before, "--set --from-literal --env --build-arg /p: -p:")):
		value := argumentAt(s.text, s.end+1)
		if !isFlag && isMessage(value.in(s.text)) {
			return span{}
		}
		if !isFlag && !endsWithAny(s.text[:value.start], quotes) && (startsWithAny(s.text[value.end:], ",)") || isExpression(value.in(s.text)) || isReference(value.in(s.text)) && mentionsPassword(value.in(s.text))) {
			return span{} // a keyword argument
		}
		return value
	case isFlag:
		return flagValue(s.text, span{s.start, s.end})
	}
	return span{}
}

// pairedValue leads from a name to its value where the two are separate fields, attributes or elements.
var pairedValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:["']?,?\s[\s\d:|+-]*["']?(?:[vV]alue|ParameterValue)["']?\s*[:=]\s*|["'],["'][vV]alue["']:|` +
		`(?:["']>|</key>|</name>)[\s+-]*<(?:value|string)>|["']?>)`)
})

// inMarkup reads XML, and lists of names and values such as a container's variables.
func (s *setting) inMarkup() span {
	link := pairedValue().FindString(ahead(s.text, s.end, reach/2))
	start := s.end + len(link)
	switch {
	case link == "":
		return span{}
	case !strings.HasSuffix(link, ">"):
		if value, ok := quotedAt(s.text, start); ok && !isMessage(value.in(s.text)) {
			return value
		}
		if value := withoutComment(lineAfter(s.text, start)); strings.Contains(link, "\n") && !endsWithAny(value, quotes+",;)") && !isType(value) {
			return span{start, start + len(value)}
		}
		return span{}
	case strings.HasPrefix(s.text[start:], "<![CDATA["):
		return until(s.text, start+len("<![CDATA["), "]")
	}
	value := until(s.text, start, "<")
	// An element that only refers to the name, such as a label or a link, holds no password.
	holds := link == ">" && endsWithAny(s.before, "<:") || strings.Contains(link, "<") || containsOneOf(s.before, "<property <entry <param <setting <prop <env")
	if holds && consistsOf(lineAfter(s.text, start), blanks) {
		return s.valueBelow(start)
	}
	if !holds || !strings.HasPrefix(s.text[value.end:], "</") || isMessage(value.in(s.text)) {
		return span{}
	}
	return value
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
