package redact

import (
	"path"
	"strings"
)

// textKind is what the lines around a value show the text to be. It is needed because a line
// such as "password: hunter" is valid both in a settings file and in a program.
type textKind int

const (
	sourceCode textKind = iota - 1
	unknownKind
	settingsFile
)

// The evidence about a value is read from at most so many bytes and lines on each side of it.
const (
	neighbourhood  = 400
	neighbourLines = 8
)

// kindAround judges the text around an offset by a vote of the lines near it.
func kindAround(text string, at int) textKind {
	own := lineBefore(text, at)
	if name, _, ok := strings.Cut(own[:marginEnd(own)], ":"); ok && kindOfFile(name) != unknownKind {
		return kindOfFile(name) // as grep prints it
	}
	votes := 0
	for _, line := range neighbours(text, at) {
		votes += vote(line)
	}
	return textKind(max(-1, min(votes, 1)))
}

// neighbours returns the whole lines near an offset, without their margins and without the offset's own line.
// A fence ends them, but the line above an opening fence is included, since it may name the file.
func neighbours(text string, at int) (lines []string) {
	above := strings.Split(text[max(0, at-neighbourhood):at], "\n")
	if at > neighbourhood {
		above = above[1:]
	}
	for i := len(above) - 2; i >= max(0, len(above)-1-neighbourLines); i-- {
		if lines = append(lines, content(above[i])); isFence(above[i]) {
			lines = append(lines, above[max(0, i-1):i]...)
			break
		}
	}
	below := strings.Split(ahead(text, at, neighbourhood), "\n")
	if at+neighbourhood < len(text) {
		below = below[:len(below)-1]
	}
	for i := 1; i < min(len(below), 1+neighbourLines) && !isFence(below[i]); i++ {
		lines = append(lines, content(below[i]))
	}
	return lines
}

func isFence(line string) bool { return strings.HasPrefix(line, "```") }

// vote is positive for a line of a settings file and negative for a line of code.
func vote(line string) int {
	const strong, decisive = 3, 20
	first, _, _ := strings.Cut(line, " ")
	name, value, isSetting := cutSetting(line)
	switch {
	case line == "" || startsWithAny(line, "#;*"):
		return 0
	case isFence(line):
		return decisive * int(kindOfFile("."+strings.Trim(line, "`")))
	case skip(line, 0, "./") == len(line) && kindOfFile(line) != unknownKind:
		return decisive * int(kindOfFile(line))
	case isSection(line):
		return strong
	case oneOf(first, codeKeywords) && !startsWithAny(line[len(first):], "=:") && !strings.HasPrefix(line[len(first):], " ="), strings.HasPrefix(line, "self."), strings.HasPrefix(line, "this."):
		return -strong
	case isSetting && (line[0] == '"' || strings.Contains(value, "${") || strings.Contains(value, "{{")):
		return 0 // JSON and templates look alike in both
	case endsWithAny(line, ";{}(),") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, ">>>") || isSetting && isType(value):
		return -1
	case isSetting && !strings.HasPrefix(line[len(name):], " ") && !oneOf(name, "else try finally default Args Returns"):
		return 1
	}
	return 0
}

const codeKeywords = `def class if elif for while return import from func function const let var val fn pub type interface struct ` +
	`public private protected package raise except with async await end local`

func isSection(line string) bool {
	return len(line) > 2 && line[0] == '[' && line[len(line)-1] == ']' && !strings.ContainsAny(line, ",(")
}

// cutSetting splits a line of the form "name: value" or "name=value".
func cutSetting(line string) (name, value string, ok bool) {
	start := skipAny(line, 0, quotes)
	end := skip(line, start, ".")
	sign := skipAny(line, end, quotes+blanks)
	if end == start || !startsWithAny(line[sign:], ":=") {
		return "", "", false
	}
	return line[start:end], strings.TrimSpace(line[sign+1:]), true
}

func kindOfFile(name string) textKind {
	switch extension := strings.TrimPrefix(path.Ext(name), "."); {
	case oneOf(extension, "yml yaml properties ini cfg cnf conf config toml env dotenv service"):
		return settingsFile
	case oneOf(extension, "go py pyi python js mjs jsx javascript ts tsx typescript rb ruby rs rust java kt c h cc cpp cs csharp php lua swift scala"):
		return sourceCode
	}
	return unknownKind
}

// content returns a line without its margin, its indentation, a diff's mark or a list's dash.
func content(line string) string { return strings.TrimSpace(line[contentStart(line):]) }

func contentStart(line string) int { return skipAny(line, marginEnd(line), blanks+"+->") }

// marginEnd returns the length of what a tool has put before a line: the head of a diff's hunk,
// a line number, or a file's name and a line number.
func marginEnd(line string) int {
	if rest, ok := strings.CutPrefix(line, "@@ "); ok {
		_, after, _ := strings.Cut(rest, "@@")
		return len(line) - len(after)
	}
	number := skipAny(line, 0, " ")
	if name := skip(line, 0, "./"); strings.ContainsAny(line[:name], "./") && startsWithAny(line[name:], ":") {
		number = name + 1
		if !startsWithAny(line[number:], digits) && kindOfFile(line[:name]) != unknownKind {
			return number
		}
	}
	if end := skipAny(line, number, digits); end > number && startsWithAny(line[end:], ":|\t-") {
		return end + 1
	}
	return 0
}

// withoutComment drops a comment that white space sets off, and the white space at the end.
func withoutComment(line string) string {
	for i := 1; i < len(line); i++ {
		if (line[i] == '#' || line[i] == ';' || strings.HasPrefix(line[i:], "// ")) && endsWithAny(line[:i], blanks) {
			line = line[:i]
		}
	}
	return strings.TrimRight(line, blanks+"\r")
}

// namesAccount reports whether a password is also the name of a user or a database nearby.
// Development setups often use the project's name for all three, and that name must stay readable.
func namesAccount(text string, password span) bool {
	const longestName = 24
	value := password.in(text)
	if len(value) > longestName || !distinctive(value) || strings.Count(text[max(0, password.start-neighbourhood):min(len(text), password.end+neighbourhood)], value) < 2 {
		return false
	}
	for _, line := range neighbours(text, password.start) {
		if name, other, ok := cutSetting(line); ok && strings.Trim(other, quotes+",") == value && isPublicField(name) {
			return true
		}
	}
	return false
}

// isPublicField reports whether a setting's name says that its value is no secret.
func isPublicField(name string) bool {
	return oneOf(lastPart(name), "user username login db database dbname name host hostname port env environment region schema bucket namespace")
}
