package locate

import (
	"path"
	"regexp"
	"sync"
)

var (
	// sweepPattern matches a first sentence that orders the same change in all files.
	sweepPattern = sync.OnceValue(func() *regexp.Regexp {
		const restOfSentence = `(?:'[^'\n]*'|"[^"\n]*"|` + "`[^`\n]*`" + `|\.\w|[^.?!\n])*`
		return regexp.MustCompile(`(?i)^\s*(?:please )?(?:add|append|delete|insert|prepend|put|remove|strip|write)\b` + restOfSentence +
			`\b(?:from|in|of|to) (?:each|every|all)(?: of)?(?: the)?(?: \S+)? files?\s*(?:$|[,.:;]|and\b|in\b|under\b)`)
	})
	movePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?i)^\\s*(?:please )?(?:move|rename) (?:the )?(?:file |folder )?`?([^\\s`]*[./][^\\s`]*)`? (?:in)?to ")
	})
	renamePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?i)^\\s*(?:please )?rename (?:the )?(?:\\w+ )?`?(?:(\\w+)(?:\\.|::))?(\\w+)(?:\\(\\))?`? (?:to|as) `?\\w")
	})
)

// Sweeps reports whether a task is the same change to every file. Its words then describe the change, and no place.
func Sweeps(task string) bool {
	return sweepPattern().MatchString(task[:min(len(task), maxQuestionBytes)])
}

// Renamed returns the name that a task starts by renaming, or "". owner is the type that is written before it, or "".
func Renamed(task string) (owner, name string) {
	if match := renamePattern().FindStringSubmatch(task); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

// Moved returns the path that a task starts by moving, or "".
func Moved(task string) string {
	if match := movePattern().FindStringSubmatch(task); match != nil {
		return path.Clean(match[1])
	}
	return ""
}

// CodeNames returns the first few words of a text that are written as only code is.
func CodeNames(text string) []string { return codeNames(text[:min(len(text), maxQuestionBytes)]) }
