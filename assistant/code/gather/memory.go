package gather

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math"
	"slices"
	"strings"

	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/extractors"
)

// A slice's digest is one of these for each of its runs of lines. A run is known to the model
// if the same text is anywhere in the file now, so moving code does not send it again.
const digestLength = 8

const rollingPrime = 16777619

func digestOf(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

func (s *sheet) lineHash(line int) uint32 {
	if text, cut := s.clipped[line]; cut {
		return crc32.ChecksumIEEE([]byte(text))
	}
	return crc32.ChecksumIEEE([]byte(s.LineText(line)))
}

func (s *sheet) runHash(run extractors.Lines) (hash uint32) {
	for line := run.First; line <= run.Last; line++ {
		hash = hash*rollingPrime + s.lineHash(line)
	}
	return hash
}

func (s *sheet) digest(runs []extractors.Lines) string {
	var digest strings.Builder
	for _, run := range runs {
		fmt.Fprintf(&digest, "%08x", s.runHash(run))
	}
	return digest.String()
}

// find locates the run with this hash that is nearest to where it was.
func (s *sheet) find(was extractors.Lines, hash uint32) (found extractors.Lines, ok bool) {
	if was.Last < s.LineCount() && s.runHash(was) == hash {
		return was, true
	}
	if s.prefixes == nil {
		s.prefixes = prefixHashes(s.LineCount(), s.lineHash)
	}
	return nearestRun(s.prefixes, was, hash)
}

// prefixHashes returns the hash of a text's first lines, for each number of lines from 0.
func prefixHashes(lineCount int, lineHash func(line int) uint32) []uint32 {
	prefixes := make([]uint32, lineCount+1)
	for line := range lineCount {
		prefixes[line+1] = prefixes[line]*rollingPrime + lineHash(line)
	}
	return prefixes
}

// runOf returns one of a slice's runs, and the hash that it had.
func runOf(earlier slice.Slice, i int) (run extractors.Lines, hash uint32) {
	_, _ = fmt.Sscanf(earlier.Digest[i*digestLength:][:digestLength], "%x", &hash) // a wrong hash only finds nothing
	return extractors.Lines{First: earlier.Lines[i][0] - 1, Last: earlier.Lines[i][1] - 1}, hash
}

func nearestRun(prefixes []uint32, was extractors.Lines, hash uint32) (found extractors.Lines, ok bool) {
	count, power, nearest := was.Count(), uint32(1), math.MaxInt
	for range count {
		power *= rollingPrime
	}
	for first := 0; first+count < len(prefixes); first++ {
		if distance := max(first-was.First, was.First-first); prefixes[first+count]-prefixes[first]*power == hash && distance < nearest {
			found, ok, nearest = extractors.Lines{First: first, Last: first + count - 1}, true, distance
		}
	}
	return found, ok
}

// recall marks the lines that the model still has right, and returns the earlier slices whose
// subjects may have changed.
func (g *gatherer) recall() (stale []slice.Slice) {
	var newer []slice.Slice
	for _, earlier := range slices.Backward(g.Earlier) {
		superseded := slices.ContainsFunc(newer, func(n slice.Slice) bool { return replaces(n, earlier) })
		if newer = append(newer, earlier); superseded {
			continue
		}
		if earlier.Detail == slice.Note {
			g.knownNotes[earlier.Path] = earlier.Digest
		} else if intact := g.markKnown(earlier); intact && earlier.Symbol != "" || !intact && !g.changedOnlyByModel(earlier) {
			stale = append(stale, earlier)
		}
	}
	return stale
}

// replaces reports whether the newer slice is what the model last heard of the older's subject.
func replaces(newer, older slice.Slice) bool {
	if !sameSubject(newer, older) && (newer.Path != older.Path || newer.Detail != slice.Gone || newer.Symbol != "") {
		return false
	}
	partial := older.Detail == slice.Excerpt || older.Detail == slice.Outline || older.Detail == slice.Imports
	return !partial || len(newer.Lines) == 0 || newer.Reason == changedReason || newer.Place() == older.Place()
}

// markKnown reports whether every run of a slice is still in its file.
func (g *gatherer) markKnown(earlier slice.Slice) (intact bool) {
	source, err := g.files.Load(earlier.Path)
	if err != nil || len(earlier.Digest) != digestLength*len(earlier.Lines) {
		return earlier.Detail == slice.Gone
	}
	sheet := g.sheet(source)
	intact = true
	for i := range earlier.Lines {
		found, ok := sheet.find(runOf(earlier, i))
		if intact = intact && ok; ok {
			for line := found.First; line <= found.Last; line++ {
				sheet.known[line] = true
			}
		}
	}
	if !intact {
		sheet.outdated[earlier.Symbol] = true
	}
	return intact
}

const changedReason = "changed since it was sent"

// refresh sends again what has changed since the model saw it, whether or not this question is about it.
func (g *gatherer) refresh(stale []slice.Slice) {
	for _, earlier := range stale {
		source, err := g.files.Load(earlier.Path)
		if errors.Is(err, fs.ErrNotExist) && !strings.Contains(earlier.Path, ":") && earlier.Detail != slice.Gone {
			g.addGone(earlier.Path, "")
		}
		if err != nil || len(earlier.Lines) == 0 || earlier.Detail == slice.Outline || earlier.Detail == slice.Imports {
			continue
		}
		about := slice.Slice{Symbol: earlier.Symbol, Reason: changedReason, Guess: earlier.Guess, Detail: earlier.Detail}
		declarations := g.resolver.Declared(source, earlier.Symbol)
		switch {
		case earlier.Detail == slice.Excerpt:
			if !g.markKnown(earlier) && (g.Focus == nil || g.Focus.Source != source) {
				was := source.LinesOf(source.SpanOf(extractors.Lines{First: earlier.Lines[0][0] - 1, Last: earlier.Lines[len(earlier.Lines)-1][1] - 1}))
				limit := min(g.share(50), 2*earlier.Tokens)
				if earlier.Tokens > g.budget/2 { // only what the user named is this large
					limit += g.borrow(earlier.Tokens)
				}
				g.addCut(source, about, was, was, limit)
			}
		case len(declarations) == 0 && !g.markKnown(earlier):
			g.addGone(earlier.Path, earlier.Symbol)
		default:
			g.refreshDeclarations(earlier, declarations)
		}
	}
}

func (g *gatherer) refreshDeclarations(earlier slice.Slice, declarations []resolve.Declaration) {
	intact := g.markKnown(earlier)
	for _, declaration := range declarations {
		// Lines added at the end of a body leave every run intact.
		grew := len(declarations) == 1 && !g.sheet(declaration.Source).knows(linesAt(declaration, earlier.Detail))
		reference := resolve.Reference{Declaration: declaration, Guess: earlier.Guess}
		if (!intact || grew) && !g.show(reference, earlier.Detail, changedReason, g.share(50)) {
			g.showBest(reference, changedReason, g.share(10))
		}
	}
}

func (s *sheet) knows(lines []extractors.Lines) bool {
	for line := range each(lines) {
		if _, cut := s.clipped[line]; cut || !s.known[line] {
			return false
		}
	}
	return true
}

func (p *plan) addGone(path, symbol string) {
	gone := slice.Slice{Path: path, Symbol: symbol, Reason: "removed since it was sent", Detail: slice.Gone, Tokens: headingCost}
	if !slices.ContainsFunc(p.items, func(old *item) bool { return old.Detail == slice.Gone && sameSubject(old.Slice, gone) }) {
		p.items = append(p.items, &item{Slice: gone})
		p.left -= gone.Tokens
	}
}
