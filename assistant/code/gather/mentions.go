package gather

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// MaxMentions is how many a question may hold.
const MaxMentions = 20

// maxAtWords bounds the look-ups. It is higher because pasted code has many that name nothing.
const maxAtWords = 200

const (
	diffMention        = "diff"
	diagnosticsMention = "diagnostics"
)

// The reasons for the slices that the user has chosen.
const (
	inSelection       = "the selection"
	atCursor          = "around the cursor"
	mentioned         = "mentioned"
	inMentionedFolder = "in a mentioned folder"
)

// Chosen reports whether the user has selected or named a slice's file.
func Chosen(s slice.Slice) bool {
	return slices.Contains([]string{inSelection, atCursor, mentioned, inMentionedFolder}, s.Reason)
}

// mention is an @word that names something. Any other @word stays text.
type mention struct {
	word         string
	folder       string
	files        []*index.File // in the folder
	changes      *Changes
	source       *index.Source
	lines        extractors.Lines
	declarations []resolve.Declaration
}

// beforeMention matches what may stand before an "@". Chinese and Japanese need no space there.
const beforeMention = `(?:^|[\s(\[,\p{Han}\p{Hiragana}\p{Katakana}\x{3000}-\x{303F}\x{FF00}-\x{FFEF}])`

var (
	codePattern    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s)```.*?(?:```|$)|`[^`\n]*`") })
	mentionPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(beforeMention + `@("[^"\n]+"\S*|[^\s\x{3000}-\x{303F}\x{FF00}-\x{FFEF}]+)`)
	})
	linesPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`) })
)

// SplitLines reads FILE, FILE:LINE or FILE:LINE-LINE. The lines count from 0, and are nil if absent.
func SplitLines(place string) (file string, lines *extractors.Lines) {
	match := linesPattern().FindStringSubmatch(place)
	if match == nil {
		return place, nil
	}
	first, _ := strconv.Atoi(match[2]) // the pattern admits only numbers
	last, _ := strconv.Atoi(cmp.Or(match[3], match[2]))
	return match[1], &extractors.Lines{First: min(first, last) - 1, Last: max(first, last) - 1}
}

func (g *gatherer) findMentions() (found []mention) {
	if !strings.Contains(g.Question, "@") {
		return nil
	}
	prose := codePattern().ReplaceAllString(g.Question, " ")
	for i, match := range mentionPattern().FindAllStringSubmatchIndex(prose, maxAtWords+1) {
		if i == maxAtWords {
			g.notice("Only the first %d words that start with @ were looked up. Put pasted code in a fenced block.", maxAtWords)
			break
		}
		word := cmp.Or(g.spacedPath(prose[match[2]:], match[3]-match[2]), strings.ReplaceAll(prose[match[2]:match[3]], `"`, ""))
		// The shorter readings drop a sentence's punctuation, and Chinese that follows with no space.
		bare := strings.TrimSuffix(strings.TrimRight(word, punctuation), "'s")
		ascii := bare[:strings.IndexFunc(bare+"…", func(r rune) bool { return r > '~' })]
		m, ok := g.readFirst(slices.Compact([]string{word, bare, ascii}))
		if !ok && bare != "" {
			g.unknown = append(g.unknown, bare)
		} else if ok && m.word != "" && !slices.ContainsFunc(found, func(old mention) bool { return old.word == m.word }) {
			found = append(found, m)
		}
		if len(found) > MaxMentions {
			g.notice("@%s and any later mentions were not sent: a question holds %d at most.", found[MaxMentions].word, MaxMentions)
			return found[:MaxMentions]
		}
	}
	return found
}

// punctuation is what a sentence may put right after a mention.
const punctuation = ".,;:!?)]'("

// spacedPath returns the longest start of text that is a file's path and runs past the first word, or "".
// Some editors insert a path with spaces, and do not quote it.
func (g *gatherer) spacedPath(text string, firstWord int) (longest string) {
	const maxWords = 12
	line, _, _ := strings.Cut(text, "\n")
	end := firstWord
	for range maxWords {
		if end >= len(line) {
			break
		}
		next := strings.IndexByte(line[end+1:]+" ", ' ')
		end += 1 + next
		candidate := strings.TrimRight(line[:end], punctuation)
		if name, _ := SplitLines(candidate); len(candidate) > firstWord && (g.files.IsFile(g.fromRoot(name)) || g.isFileOutside(name)) {
			longest = candidate
		}
	}
	return longest
}

// fromRoot respells a whole path that leads into the workspace, as it may through a link to the folder.
func (g *gatherer) fromRoot(name string) string {
	if !filepath.IsAbs(name) {
		return name
	}
	for _, spelling := range []string{name, filepath.Join(workspace.RealPath(filepath.Dir(name)), filepath.Base(name))} {
		if relative, inside := workspace.Relative(g.files.Root, spelling); inside {
			return relative
		}
	}
	return name
}

func (g *gatherer) isFileOutside(name string) bool {
	if !filepath.IsAbs(g.fromRoot(name)) {
		return false
	}
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// readFirst reads the first of these words that names something.
func (g *gatherer) readFirst(words []string) (mention, bool) {
	for _, word := range words {
		if m, ok := g.readMention(word); ok {
			return m, true
		}
	}
	return mention{}, false
}

// readMention reports whether word names something. If that cannot be sent, it says so and returns no word.
func (g *gatherer) readMention(word string) (m mention, ok bool) {
	if word == diagnosticsMention {
		return mention{word: word}, true
	} else if m, ok := g.readDiffMention(word); ok {
		return m, true
	}
	name, lines := SplitLines(word)
	if g.isFileOutside(name) {
		g.notice("@%s was not sent: %v.", word, workspace.ErrOutside)
		return m, true
	}
	if name = path.Clean(filepath.ToSlash(g.fromRoot(name))); word == "" || name == "." && word != "./" {
		return m, false
	}
	if g.files.IsFolder(name) && lines == nil {
		return g.readFolderMention(word, name), true
	}
	if !g.files.IsFile(name) && strings.Contains(name, ".") {
		g.files.CatchUp()
		if matches := g.files.WithSuffix(name); len(matches) == 1 {
			name = matches[0]
		} else if len(matches) > 1 {
			g.notice("@%s could be %s, so none was sent. Give more of its path.", word, strings.Join(matches[:min(len(matches), 5)], " or "))
			return m, true
		}
	}
	if !g.files.IsFile(name) {
		const maxNamesakes = 3
		m = mention{word: word, declarations: g.resolver.Named(word, maxNamesakes)}
		if len(m.declarations) == 0 && strings.Contains(word, ".") {
			found := resolve.InLibraries(g.files, word)
			m.declarations = found[:min(len(found), maxNamesakes)]
		}
		return m, len(m.declarations) > 0
	}
	g.files.FetchBuffer(name)
	source, err := g.files.Load(name)
	if err != nil {
		g.notice("@%s was not sent: %v.", word, err)
		return m, true
	}
	m = mention{word: word, source: source, lines: extractors.Lines{Last: source.LineCount() - 1}}
	if lines != nil && lines.First >= source.LineCount() {
		g.notice("@%s was not sent: the file has %d lines.", word, source.LineCount())
		return mention{}, true
	} else if lines != nil {
		m.lines = source.LinesOf(source.SpanOf(*lines))
	}
	return m, true
}

// addMentions shares the extra tokens and most of the remaining budget among the mentions. Small
// ones go whole, and the others share what is left evenly.
func (g *gatherer) addMentions(mentions []mention) {
	reserve, before := g.share(15), g.left
	g.borrow(g.Extra)
	defer g.repay(before)
	sizes := make([]int, len(mentions))
	for i, m := range mentions {
		sizes[i] = g.sizeOf(m)
	}
	for i, m := range mentions {
		limit, whole := fairShare(g.left-reserve, sizes[i+1:]), true
		switch {
		case m.source != nil:
			whole = g.addFile(m.source, m.lines, limit)
		case m.folder != "":
			g.addFolder(m, sizes[i], limit)
		case m.changes != nil:
			whole = g.addDiff(m, limit)
		case m.word == diagnosticsMention:
			g.addDiagnostics(true)
		}
		for _, declaration := range m.declarations {
			reference := resolve.Reference{Declaration: declaration}
			if each := limit / len(m.declarations); !g.show(reference, slice.Whole, mentioned, each) {
				own := declaration.Source.LinesOf(declaration.Span)
				whole = false
				if len(declaration.Members) == 0 || !g.show(reference, slice.Interface, mentioned, each) {
					g.addCut(declaration.Source, slice.Slice{Symbol: declaration.FullName(), Reason: mentioned}, own, own, each)
				}
			}
		}
		if !whole && g.Purpose == LookingUp {
			g.notice("@%s is larger than its share of the %d tokens, so only part of it is given. Name fewer lines, or one declaration.", m.word, g.budget)
		} else if !whole {
			g.notice("@%s is larger than its share of the %d tokens, so only part of it was sent. To send more, %s.", m.word, g.budget+g.Extra, MoreRoom(g.Extra))
		}
	}
}

// addFile adds lines, or if they do not fit, their start and an outline of the rest.
func (g *gatherer) addFile(source *index.Source, lines extractors.Lines, limit int) (whole bool) {
	about := slice.Slice{Reason: mentioned, Detail: slice.Excerpt}
	if g.add(source, about, []extractors.Lines{lines}, limit) {
		return true
	}
	floor := g.left - limit
	if lines.Count() == source.LineCount() {
		g.addOutline(source, lines, "outline of a mentioned file", limit/2)
	}
	g.addCut(source, about, lines, lines, g.left-floor)
	return false
}

// addUsesOfMentions does for mentioned code what is done for a selection, in brief.
func (g *gatherer) addUsesOfMentions(mentions []mention) {
	const maxLines = 400
	var used []resolve.Reference
	for _, m := range mentions {
		if m.changes != nil {
			g.addAroundChanges(m.changes)
		}
		for _, declaration := range m.declarations {
			used = append(used, g.resolver.Uses(declaration.Source, declaration.Span)...)
		}
		if m.source != nil && m.lines.Count() <= maxLines {
			used = append(used, g.resolver.Uses(m.source, m.source.Trim(m.source.SpanOf(m.lines)))...)
		}
	}
	const reason = "used by mentioned code"
	used = distinct(used)
	for _, reference := range used {
		g.introduce(reference, reason, shortBody)
	}
	g.addBodies(used, reason, typeBody, shortBody)
}
