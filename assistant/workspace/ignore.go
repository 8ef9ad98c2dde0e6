package workspace

import (
	"hash/maphash"
	"math/bits"
	"path"
	"strings"
	"sync"
	"unicode/utf8"
)

// pattern is one line of an ignore file, in git's syntax.
type pattern struct {
	dialect
	prefix          string // the folder of the file that holds it
	literal, ending string // what every match contains and ends in, so that most names need no glob
	glob            func() func(name string) bool
	negated         bool
	folderOnly      bool
	anchored        bool // it is matched against the path, not the last name
	hash            uint64
}

// patternSource is all that a pattern is made from.
type patternSource struct {
	dialect
	prefix, line string
}

var patternSeed = maphash.MakeSeed()

// hashOf stands for a list of patterns in their order.
func hashOf(patterns []pattern) (hash uint64) {
	const oddMultiplier = 0x9E3779B97F4A7C15
	for i := range patterns {
		hash = bits.RotateLeft64(hash*oddMultiplier, 27) ^ patterns[i].hash
	}
	return hash
}

// dialect is how a list's patterns are compared with names.
type dialect struct {
	bytewise bool // as in git, where "?" is one byte and only ASCII has letter case
	foldCase bool
}

// ownDialect is that of .aiserveignore and the ignore setting.
var ownDialect = dialect{foldCase: true}

// widen gives each byte outside ASCII a private-use character, if bytes are what is compared.
func (d dialect) widen(text string) string {
	if !d.bytewise || !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	const privateUse = 0xE000
	wide := make([]rune, len(text))
	for i, b := range []byte(text) {
		wide[i] = rune(b)
		if b >= utf8.RuneSelf {
			wide[i] += privateUse
		}
	}
	return string(wide)
}

func (d dialect) fold(text string) string {
	if d.foldCase {
		return strings.ToLower(text)
	}
	return text
}

// parsePatterns reads a list as git does. prefix is the path of the folder that the list applies to.
func parsePatterns(text, prefix string, d dialect) (patterns []pattern) {
	prefix = d.fold(d.widen(prefix))
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		line, _, _ = strings.Cut(strings.TrimSuffix(line, "\r"), "\x00") // to git a line is a C string
		line = d.widen(trimTrailingSpaces(line))
		if line == "" || line[0] == '#' {
			continue
		}
		p := pattern{dialect: d, prefix: prefix, hash: maphash.Comparable(patternSeed, patternSource{d, prefix, line})}
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.folderOnly = strings.CutSuffix(line, "/")
		p.anchored = strings.Contains(line, "/")
		glob := strings.TrimPrefix(line, "/")
		p.glob = sync.OnceValue(func() func(string) bool { return compileGlob(glob, d.foldCase) })
		p.literal = d.fold(strings.TrimLeft(glob, "*/"))
		if i := strings.IndexAny(p.literal, `*?[\/`); i >= 0 {
			p.literal = p.literal[:i]
		}
		p.ending = d.fold(glob[strings.LastIndexAny(glob, `*?]\/`)+1:])
		patterns = append(patterns, p)
	}
	return patterns
}

// trimTrailingSpaces keeps a space that a backslash escapes.
func trimTrailingSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

// matches applies git's rule that the last matching pattern decides.
func matches(patterns []pattern, name string, isFolder bool) bool {
	var current dialect
	var whole, base string // name, as the current dialect compares it
	for i := len(patterns) - 1; i >= 0; i-- {
		p := &patterns[i]
		if whole == "" || p.dialect != current {
			current, whole = p.dialect, p.fold(p.widen(name))
			base = whole[strings.LastIndexByte(whole, '/')+1:]
		}
		subject := base
		if p.anchored {
			subject = whole[len(p.prefix):]
		}
		if (isFolder || !p.folderOnly) && strings.HasSuffix(subject, p.ending) && strings.Contains(subject, p.literal) && p.glob()(subject) {
			return !p.negated
		}
	}
	return false
}

// MatchesGlobs reports whether a file, or a folder above it, matches patterns in the syntax of .aiserveignore.
func MatchesGlobs(globs []string, name string) bool {
	patterns := parsePatterns(strings.Join(globs, "\n"), "", ownDialect)
	for isFolder := false; name != "."; name, isFolder = path.Dir(name), true {
		if matches(patterns, name, isFolder) {
			return true
		}
	}
	return false
}
