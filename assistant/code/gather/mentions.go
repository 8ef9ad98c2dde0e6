package gather

import (
	"cmp"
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
	mentioned          = "mentioned"
)

// mention is an @word that names something. Any other @word stays text.
type mention struct {
	word         string
	folder       string
	changes      *Changes
	source       *index.Source
	lines        extractors.Lines
	declarations []resolve.Declaration
}

var (
	codePattern    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s)```.*?(?:```|$)|`[^`\n]*`") })
	mentionPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[\s(\[,\p{Han}\x{3000}-\x{303F}\x{FF00}-\x{FFEF}])@("[^"\n]+"\S*|[^\s\x{3000}-\x{303F}\x{FF00}-\x{FFEF}]+)`)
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
	for i, match := range mentionPattern().FindAllStringSubmatch(codePattern().ReplaceAllString(g.Question, " "), maxAtWords+1) {
		if i == maxAtWords {
			g.notice("Only the first %d words that start with @ were looked up. Put pasted code in a fenced block.", maxAtWords)
			break
		}
		word := strings.ReplaceAll(match[1], `"`, "")
		// The shorter readings drop a sentence's punctuation, and Chinese that follows with no space.
		bare := strings.TrimSuffix(strings.TrimRight(word, ".,;:!?)]'("), "'s")
		ascii := bare[:strings.IndexFunc(bare+"…", func(r rune) bool { return r > '~' })]
		for _, reading := range slices.Compact([]string{word, bare, ascii}) {
			if m, ok := g.readMention(reading); ok {
				if m.word != "" && !slices.ContainsFunc(found, func(old mention) bool { return old.word == m.word }) {
					found = append(found, m)
				}
				break
			}
		}
		if len(found) > MaxMentions {
			g.notice("@%s and any later mentions were not sent: a question holds %d at most.", found[MaxMentions].word, MaxMentions)
			return found[:MaxMentions]
		}
	}
	return found
}

// readMention reports whether word names something. If that cannot be sent, it says so and returns no word.
func (g *gatherer) readMention(word string) (m mention, ok bool) {
	if word == diagnosticsMention {
		return mention{word: word}, true
	} else if m, ok := g.readDiffMention(word); ok {
		return m, true
	}
	name, lines := SplitLines(word)
	if relative, inside := workspace.Relative(g.files.Root, name); inside && filepath.IsAbs(name) {
		name = relative
	}
	if name = path.Clean(filepath.ToSlash(name)); word == "" || name == "." && word != "./" {
		return m, false
	}
	if g.files.IsFolder(name) && lines == nil {
		return mention{word: word, folder: name}, true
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
		return m, len(m.declarations) > 0
	}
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

// addMentions shares most of the remaining budget among the mentions, evenly.
func (g *gatherer) addMentions(mentions []mention) {
	reserve := g.share(15)
	for i, m := range mentions {
		limit, whole := (g.left-reserve)/(len(mentions)-i), true
		switch {
		case m.source != nil:
			whole = g.addFile(m.source, m.lines, limit)
		case m.folder != "":
			g.addFolder(m.folder, limit)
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
		if !whole {
			g.notice("@%s is larger than its share of the %d tokens, so only part of it was sent. Raise context_tokens to send more.", m.word, g.budget)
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

// addFolder lists a folder, and adds its files whole if they all fit, else in outline.
func (g *gatherer) addFolder(name string, limit int) {
	dir, err := g.files.Resolve(name, true)
	if err != nil {
		g.notice("@%s was not sent: %v.", name, err)
		return
	}
	g.files.CatchUp()
	files := slices.Clone(index.Under(g.files.Files(), dir))
	floor := g.left - limit
	tree := g.treeOf(files, dir, limit/4)
	if note := index.SkippedUnder(g.ctx, g.files.View, dir).Note("Left out of " + dir + "/"); note != "" {
		tree += "\n" + note
		g.notice("%s", note)
	}
	g.addNote(dir+"/", mentioned, "The files in "+dir+"/", tree, limit/3)

	const maxShown = 24
	total := len(files)
	files = slices.DeleteFunc(files, func(f *index.File) bool { return !f.IsText() })
	slices.SortStableFunc(files, func(a, b *index.File) int {
		return cmp.Or(cmp.Compare(index.Prominence(b), index.Prominence(a)), strings.Count(a.Path, "/")-strings.Count(b.Path, "/"))
	})
	files = files[:min(len(files), maxShown)]
	if len(files) < total {
		g.notice("Of the %d files in @%s, %d at most were sent. The others are only listed.", total, name, len(files))
	}
	for i, file := range files {
		source, err := g.files.Load(file.Path)
		if err != nil {
			continue
		}
		all, each := extractors.Lines{Last: source.LineCount() - 1}, (g.left-floor)/(len(files)-i)
		if !g.add(source, slice.Slice{Reason: "in a mentioned folder", Detail: slice.Excerpt}, []extractors.Lines{all}, each) {
			g.addOutline(source, all, "outline of a file in a mentioned folder", each)
		}
	}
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
