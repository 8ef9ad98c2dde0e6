package index

import (
	"bytes"
	"iter"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/folders"
	"aiserve/assistant/workspace/notebook"
)

// maxSubstringBytes bounds the memory of a root's substring filters. Files past it are read by every search.
const maxSubstringBytes = 64 << 20

// substringIndex tells a text search which files it need not read. The filters of words seldom can, since a
// query may be a part of a word. It is built from the files that searches had to read, so that start-up does not pay for it.
type substringIndex struct {
	files    sync.Map // of *substringEntry, by path
	bytes    int      // belongs to the goroutine that has set building
	building atomic.Bool
}

// substringEntry describes a file that had this stamp. It is immutable.
type substringEntry struct {
	stamp  stamp
	binary bool
	grams  gramFilter // nil if the file's text is not its bytes, as in a notebook or in UTF-16
}

// Verdict is what a search knows of a file before it reads it.
type Verdict int

// The verdicts.
const (
	MayMatch Verdict = iota
	NoMatch
	Binary
)

// Prefilter judges files for one search. It is safe for concurrent use.
type Prefilter struct {
	index   *Index
	view    *workspace.View
	needles [][]byte
	words   [][]probe // for each needle, the whole words in it
	swept   []*File
	started time.Time

	mu      sync.Mutex
	unknown []string
}

// Prefilter starts a search whose every match contains one of needles, in any letter case. With no
// needles, all text may match. The caller must call Close.
func (s *Snapshot) Prefilter(needles [][]byte) *Prefilter {
	p := &Prefilter{index: s.index, view: s.View, needles: needles, swept: s.listing().files, started: time.Now()}
	for _, needle := range needles {
		p.words = append(p.words, wholeWordsIn(needle))
	}
	return p
}

// wholeWordsIn returns the words that a needle bounds on both sides, which a scan must have seen in any text that holds it.
func wholeWordsIn(needle []byte) (words []probe) {
	const foldedUnderscore = '_' | 0x20
	start := -1
	for i, c := range needle {
		switch {
		case c >= utf8.RuneSelf:
			start = -1
		case !wordBytes()[c] && c != foldedUnderscore:
			if start >= 0 && start < i && needle[start] > '9' {
				words = append(words, probeOf(hash(needle[start:i]), anywhere))
			}
			start = i + 1
		}
	}
	return words
}

// lacksWords reports whether the last sweep shows that a file holds none of the needles.
func (p *Prefilter) lacksWords(path string, current stamp) bool {
	at, found := find(p.swept, path)
	if !found || len(p.words) == 0 || !p.swept[at].IsText() || !p.swept[at].stamp.matches(current) {
		return false
	}
	lacks := func(word probe) bool { return !p.swept[at].words.has(word) }
	return !slices.ContainsFunc(p.words, func(words []probe) bool { return !slices.ContainsFunc(words, lacks) })
}

// Walk is WalkReporting, with the stamps that Judge needs.
func (p *Prefilter) Walk(top string, exhausted func() bool, skip func(name string, reason error)) iter.Seq[[]workspace.Entry] {
	return walk(p.view, p.view.EntriesWithStamps, top, exhausted, skip)
}

// Judge looks at a file from Walk as it is on disk, and not at its buffer.
func (p *Prefilter) Judge(file workspace.Entry) Verdict {
	current := stampOf(*file.Stamp, p.started)
	if stored, ok := p.index.substrings.files.Load(file.Path); ok && stored.(*substringEntry).stamp.matches(current) {
		return stored.(*substringEntry).judge(p.needles)
	}
	if p.lacksWords(file.Path, current) {
		return NoMatch
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unknown = append(p.unknown, file.Path)
	return MayMatch
}

func (e *substringEntry) judge(needles [][]byte) Verdict {
	switch {
	case e.binary:
		return Binary
	case e.grams == nil || len(needles) == 0 || slices.ContainsFunc(needles, e.grams.mayContain):
		return MayMatch
	}
	return NoMatch
}

// Close reads, in the background, the files that the next search could not judge either.
func (p *Prefilter) Close() {
	x := &p.index.substrings
	if len(p.unknown) == 0 || !x.building.CompareAndSwap(false, true) {
		return
	}
	go func() {
		defer x.building.Store(false)
		var buffer bytes.Buffer
		for _, name := range p.unknown {
			if p.index.context().Err() != nil {
				return
			}
			x.add(p.view, name, &buffer)
		}
	}()
}

func (x *substringIndex) add(view *workspace.View, name string, buffer *bytes.Buffer) {
	const entryBytes = 200
	if old, ok := x.files.LoadAndDelete(name); ok {
		x.bytes -= entryBytes + 8*len(old.(*substringEntry).grams)
	}
	if x.bytes > maxSubstringBytes {
		return
	}
	info := folders.StampOf(view.Abs(name))
	if !info.IsRegular() {
		return
	}
	entry := &substringEntry{stamp: stampOf(info, time.Now())}
	if view.Skim(buffer, name) != nil {
		return
	}
	text := buffer.Bytes()
	entry.binary = workspace.IsBinary(text)
	if !entry.binary && len(text) < workspace.MaxFileBytes && utf8.Valid(text) && !notebook.HasExtension(name) {
		entry.grams = newGramFilter(text)
	}
	x.files.Store(name, entry)
	x.bytes += entryBytes + 8*len(entry.grams)
}

// gramFilter has a bit set for each run of four bytes in a text, in any letter case. Its length is a power of two.
type gramFilter []uint64

const gramBytes = 4

func newGramFilter(text []byte) gramFilter {
	const mostWords = 1 << 13
	f := make(gramFilter, min(1<<bits.Len(uint(len(text)/64)), mostWords))
	for i := 0; i+gramBytes <= len(text); i++ {
		word, mask := f.bit(text[i:])
		f[word] |= mask
	}
	// Text repeats itself, so the filter is halved for as long as it stays sparse.
	for len(f) > 1 && f.sparse() {
		half := len(f) / 2
		for i, word := range f[half:] {
			f[i] |= word
		}
		f = f[:half]
	}
	return slices.Clone(f)
}

// sparse reports whether less than a quarter of the bits are set.
func (f gramFilter) sparse() bool {
	set := 0
	for _, word := range f {
		set += bits.OnesCount64(word)
	}
	return 4*set < 64*len(f)
}

// bit locates the bit of the run at the start of text.
func (f gramFilter) bit(text []byte) (word int, mask uint64) {
	h := uint64(byteOrder.Uint32(text)|0x20202020) * 0x9E3779B97F4A7C15
	return int(h>>40) & (len(f) - 1), 1 << (h >> 58)
}

func (f gramFilter) mayContain(needle []byte) bool {
	for i := 0; i+gramBytes <= len(needle); i++ {
		if word, mask := f.bit(needle[i:]); f[word]&mask == 0 {
			return false
		}
	}
	return true
}
