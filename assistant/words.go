package assistant

import (
	"strings"
	"unicode"
)

// words splits a command's argument at white space outside quotes. Inside double quotes a
// backslash escapes only itself and the quote, so that a Windows path may be typed as it is.
func words(argument string) (all []string, err error) {
	var word strings.Builder
	var quote rune
	started, escaped := false, false
	for i, r := range argument {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case quote == '"' && (strings.HasPrefix(argument[i:], `\"`) || strings.HasPrefix(argument[i:], `\\`)):
			escaped = true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\'' && (!started || argument[i-1] == '=')): // else it is an apostrophe
			quote, started = r, true
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			started = true
		case started:
			all, started = append(all, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 {
		return nil, badTurn("a %c is not closed", quote)
	} else if started {
		all = append(all, word.String())
	}
	return all, nil
}

// Quote makes text one word of a slash command, whatever it holds.
func Quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
