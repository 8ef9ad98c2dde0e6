package index

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// Sources is Source for several files, which it reads and parses in parallel. It leaves out those
// for which Source gives nil.
func (s *Snapshot) Sources(files []*File) (sources []*Source) {
	unknown := slices.DeleteFunc(slices.Clone(files), func(file *File) bool {
		_, known := s.sources[file.Path]
		return known || file.Language == nil || s.InLibrary(file.Path)
	})
	slices.SortStableFunc(unknown, func(a, b *File) int { return b.Size() - a.Size() }) // so that the cores finish together
	outlines, started := make([]*extractors.File, len(unknown)), time.Now()
	workspace.SlowInParallel(len(unknown), func(i int) {
		if s.parseTime+time.Since(started) >= maxParseTime || s.ctx.Err() != nil {
			return
		}
		file := unknown[i]
		if text, err := s.ReadAgain(file.Path, s.index.outlines.text(file.Path)); err == nil {
			outlines[i] = s.index.outlines.of(file.Path, extractors.Detect(file.Path, "", text), text)
		}
	})
	s.parseTime += time.Since(started)
	for i, outline := range outlines {
		if outline != nil {
			s.sources[unknown[i].Path] = &Source{unknown[i].Path, outline}
		}
	}
	for _, file := range files {
		if source := s.Source(file.Path); source != nil {
			sources = append(sources, source)
		}
	}
	return sources
}

// Where keeps the files whose text passes a test, which must be safe for concurrent use. In a large
// workspace many filters match by chance, and reading a file costs far less than parsing it.
func (s *Snapshot) Where(files []*File, test func(file *File, text string) bool) (passed []*File) {
	passes := make([]bool, len(files))
	workspace.InParallel(len(files), func(i int, _ *bytes.Buffer) {
		text, err := s.Text(files[i].Path)
		passes[i] = err == nil && test(files[i], text)
	})
	for i, file := range files {
		if passes[i] {
			passed = append(passed, file)
		}
	}
	return passed
}

// Containing lists the files that have a name, just as it is spelled.
func (s *Snapshot) Containing(name string) []*File {
	return s.Where(Mentioning(s.Files(), name), func(_ *File, text string) bool { return strings.Contains(text, name) })
}

// AllowParsing adds to the question's share of parsing, for work whose answer must be complete.
func (s *Snapshot) AllowParsing(more time.Duration) { s.parseTime -= more }

// Reread returns the text of a file of the workspace or of a library, without parsing it.
func (s *Snapshot) Reread(name string) (string, error) { return s.readAgain(name) }

// MaySend reports whether the privacy rules allow a file that was read earlier. It does not read the file.
func (s *Snapshot) MaySend(name string) bool {
	if s.ThroughLibraries(name) {
		_, err := s.Libraries().Open(name)
		return err == nil
	}
	return !strings.HasPrefix(name, workspace.LibraryPrefix) && s.Withheld(name, false) == nil
}
