package redact

import (
	"iter"
	"strings"
)

// LearnEnv remembers the secrets in a .env file, where any generated value counts, whatever its name.
func (m *Masker) LearnEnv(text string) { m.unlessRecent(envSeed, text, m.learnEnv) }

func (m *Masker) learnEnv(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(text)
	m.learn(text)
	for name, value := range envValues(text) {
		// Masking keeps every line where it was, so a value of several lines is remembered line by line.
		for line := range strings.SplitSeq(value, "\n") {
			if line = strings.TrimSpace(line); envSecret(name, line) {
				m.Remember(line)
			}
			m.LearnValues(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(blanks+quotes+",;[]{}", r) })...)
		}
	}
}

func envSecret(name, value string) bool {
	const shortestScrambled = 12
	if generated(value) || len(value) >= shortestScrambled && scrambled(value) && !notCredential(value) && !strings.ContainsAny(value, "/:.") {
		return true
	}
	credential := roleOf(name) >= pass || roleOf(name) == key && oneOf(lastPart(name), "key token apikey auth")
	return credential && !strings.HasPrefix(value, "-----") && chosenPassword(name, value)
}

// envValues yields each variable of a .env file with every value that a dotenv library might
// give it, since the libraries disagree about escapes and comments. No library is used here,
// because they stop at the first bad line, and drop values that are overridden or commented out.
func envValues(text string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		start := 0
		for line := range strings.Lines(text) {
			name, offset := envName(line)
			if name != "" {
				for _, value := range envReadings(text[start+offset:]) {
					if !yield(name, value) {
						return
					}
				}
			}
			start += len(line)
		}
	}
}

// envName returns the name that a line assigns to, or "", and where the value starts.
func envName(line string) (name string, value int) {
	start := skipAny(line, 0, blanks+"#")
	end := skip(line, start, ".")
	if oneOf(line[start:end], "export set") && startsWithAny(line[end:], blanks) {
		start = skipAny(line, end, blanks)
		end = skip(line, start, ".")
	}
	sign := skipAny(line, end, blanks)
	if !startsWithAny(line[sign:], "=:") {
		return "", 0
	}
	return line[start:end], skipAny(line, sign+1, blanks)
}

var envEscapes = strings.NewReplacer(`\n`, "\n", `\r`, "", `\t`, "\t", `\"`, `"`, `\'`, `'`, `\$`, `$`, `\\`, `\`)

// envReadings returns the ways to read the value that starts text.
func envReadings(text string) []string {
	if startsWithAny(text, quotes) {
		for i := 1; i < len(text); i++ {
			if text[i] == text[0] && text[i-1] != '\\' {
				return []string{text[1:i], envEscapes.Replace(text[1:i])}
			}
		}
	}
	line, _, _ := strings.Cut(text, "\n")
	line = strings.TrimLeft(withoutComment(line), quotes)
	beforeHash, _, _ := strings.Cut(line, "#")
	return []string{line, beforeHash}
}
