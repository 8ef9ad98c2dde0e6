package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is one line of an ignore file, in git's syntax.
type pattern struct {
	prefix     string // the folder of the file that holds it
	glob       string
	literal    string // a part that every match contains, so that most names need no glob
	negated    bool
	folderOnly bool
	anchored   bool // it is matched against the path, not the last name
	foldCase   bool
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
		patterns = append(patterns, p)
	}
	return patterns
}

// matches applies git's rule that the last matching pattern decides.
func matches(patterns []pattern, name string, isFolder bool) bool {
	base := path.Base(name)
	for _, p := range slices.Backward(patterns) {
		subject := base
		if p.anchored {
			subject = name[len(p.prefix):]
		}
		if p.foldCase {
			subject = strings.ToLower(subject)
		}
		if (isFolder || !p.folderOnly) && strings.Contains(subject, p.literal) && doublestar.MatchUnvalidated(p.glob, subject) {
			return !p.negated
		}
	}
	return false
}
