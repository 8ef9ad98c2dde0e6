package command

import (
	"strconv"
	"strings"
	"unicode"

	"aiserve/assistant/event"
)

// cutWord splits off the first word of an argument. A word ends at white space outside quotes. Inside
// double quotes a backslash escapes only itself and the quote, so a Windows path may be typed as it is.
func cutWord(argument string) (word, rest string, err error) {
	argument = strings.TrimSpace(argument)
	var out strings.Builder
	var quote rune
	escaped := false
	for i, r := range argument {
		switch {
		case escaped:
			out.WriteRune(r)
			escaped = false
		case quote == '"' && (strings.HasPrefix(argument[i:], `\"`) || strings.HasPrefix(argument[i:], `\\`)):
			escaped = true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\'' && (i == 0 || argument[i-1] == '=')): // Elsewhere it is an apostrophe.
			quote = r
		case quote == 0 && unicode.IsSpace(r):
			return out.String(), strings.TrimSpace(argument[i:]), nil
		default:
			out.WriteRune(r)
		}
	}
	if quote != 0 {
		return "", "", event.BadRequest("a %c is not closed", quote)
	}
	return out.String(), "", nil
}

// splitWords splits an argument into all its words.
func splitWords(argument string) (words []string, err error) {
	for rest := strings.TrimSpace(argument); rest != ""; {
		var word string
		if word, rest, err = cutWord(rest); err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return words, nil
}

// wholePath reads an argument that is one path. The path may hold spaces, with or without quotes.
func wholePath(argument string) string {
	if word, rest, err := cutWord(argument); err == nil && rest == "" {
		return word
	}
	return argument
}

// cutLastNumber splits off the last word of an argument, if that word is a number.
func cutLastNumber(argument string) (rest string, n int, found bool) {
	at := strings.LastIndexByte(argument, ' ') + 1
	n, err := strconv.Atoi(argument[at:])
	if err != nil {
		return argument, 0, false
	}
	return strings.TrimSpace(argument[:at]), n, true
}

// quoteWord makes text one word of an argument, whatever it holds.
func quoteWord(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
