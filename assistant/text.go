package assistant

import (
	"path/filepath"
	"strings"
)

// firstArgument splits off a command's first word, or what it starts with in quotes.
func firstArgument(text string) (first, rest string) {
	for _, quote := range []string{`"`, `'`} {
		if inside, quoted := strings.CutPrefix(text, quote); quoted {
			first, rest, _ = strings.Cut(inside, quote)
			return first, strings.TrimSpace(rest)
		}
	}
	end := strings.IndexAny(text+" ", " \t\r\n")
	return text[:end], strings.TrimSpace(text[end:])
}

// userPath places a path that the user has typed.
func userPath(path, root, home string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(home, rest)
	} else if !filepath.IsAbs(path) {
		return filepath.Join(root, path)
	}
	return path
}
