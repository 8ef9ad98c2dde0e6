package workspace

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is one line of an ignore file, in git's syntax.
type pattern struct {
	prefix          string // the folder of the file that holds it
	glob            string
	literal, ending string // what every match contains and ends in, so that most names need no glob
	negated         bool
	folderOnly      bool
	anchored        bool // it is matched against the path, not the last name
	foldCase        bool
}

// Braces are plain characters to git.
var escapeBraces = strings.NewReplacer("{", `\{`, "}", `\}`)

func parsePatterns(text, prefix string, foldCase bool) (patterns []pattern) {
	for line := range strings.SplitSeq(text, "\n") {
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " \t")
		}
		if line == "" || line[0] == '#' {
			continue
		}
		if foldCase {
			line = strings.ToLower(line)
		}
		p := pattern{prefix: prefix, foldCase: foldCase}
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.folderOnly = strings.CutSuffix(line, "/")
		p.anchored = strings.Contains(line, "/")
		line = strings.TrimPrefix(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // what is inside the folder, but not the folder
		}
		p.glob, p.literal = escapeBraces.Replace(line), strings.TrimLeft(line, "*/")
		if i := strings.IndexAny(p.literal, `*?[\/`); i >= 0 {
			p.literal = p.literal[:i]
		}
		p.ending = line[strings.LastIndexAny(line, `*?]\/`)+1:]
		patterns = append(patterns, p)
	}
	return patterns
}

// matches applies git's rule that the last matching pattern decides.
func matches(patterns []pattern, name string, isFolder bool) bool {
	if len(patterns) == 0 {
		return false
	}
	base := path.Base(name)
	for i := len(patterns) - 1; i >= 0; i-- {
		p, subject := &patterns[i], base
		if p.anchored {
			subject = name[len(p.prefix):]
		}
		if p.foldCase {
			subject = strings.ToLower(subject)
		}
		if (isFolder || !p.folderOnly) && strings.HasSuffix(subject, p.ending) && strings.Contains(subject, p.literal) && doublestar.MatchUnvalidated(p.glob, subject) {
			return !p.negated
		}
	}
	return false
}
