package redact

import "strings"

// connectionFields are the other fields that show a line to hold a connection string.
const connectionFields = "server= host= source= database= dbname= catalog= id= user= username= driver= dsn= port= ssl= jdbc:"

// inConnectionString reads ODBC, JDBC, libpq and query strings, and the options of a mount.
func (s *setting) inConnectionString() span {
	sign := skipAny(s.text, s.end, " ")
	if !startsWithAny(s.text[sign:], "=") || strings.Contains(s.name, ".") {
		return span{}
	}
	start := skipAny(s.text, sign+1, " ")
	if start == s.end+1 && endsWithAny(s.before, "?&") {
		return until(s.text, start, blanks+quotes+`&#<>)\`)
	}
	line := strings.ReplaceAll(strings.ToLower(s.before+lineAfter(s.text, s.end)), " =", "=")
	if !containsOneOf(line, connectionFields) {
		return s.loneConnectionField(start)
	}
	terminators := s.fieldTerminators(start)
	if terminators == "" {
		return span{}
	}
	// A double quote may instead close the program's string that holds the connection string.
	if inside, ok := quotedAt(s.text, start); ok && (s.text[start] == '\'' || !strings.Contains(s.before, `"`)) {
		return inside
	}
	if startsWithAny(s.text[start:], "{") { // ODBC's quotes, unless they hold a template's variable
		if inside := until(s.text, start+1, "}"); !isReference(inside.in(s.text)) {
			return inside
		}
	}
	value := strings.TrimRight(until(s.text, start, terminators).in(s.text), " ")
	if !strings.Contains(terminators, ";") && endsWithAny(value, ",()") {
		return span{} // a keyword argument
	}
	return span{start, start + len(value)}
}

// loneConnectionField reads "Password=x;" where it has been cut from the rest of its string.
func (s *setting) loneConnectionField(start int) span {
	value := until(s.text, start, blanks+quotes+";({")
	if start > s.end+1 || !oneOf(s.name, "Password Pwd PWD") || !startsWithAny(s.text[value.end:], ";") || namesPassword(value.in(s.text)) {
		return span{}
	}
	return value
}

// fieldTerminators returns the bytes that end the value at start, by what separates the fields.
// It returns "" if the line reads as code.
func (s *setting) fieldTerminators(start int) string {
	previous, tight := strings.TrimRight(s.before, " "), start == s.end+1
	afterSemicolon := endsWithAny(previous, ";") && (tight || strings.ContainsAny(previous, quotes))
	firstField := endsWithAny(previous, quotes+"=") && strings.Contains(lineAfter(s.text, start), ";")
	switch {
	case afterSemicolon || firstField:
		return quotes + ";<"
	case !tight:
		return ""
	case endsWithAny(s.before, ",") && !strings.ContainsAny(s.before, "({"):
		return blanks + quotes + ","
	case endsWithAny(s.before, " "+quotes) && !endsWithAny(previous, ",("):
		return blanks + quotes + `\`
	}
	return ""
}
