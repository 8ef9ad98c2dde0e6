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
	outlines, started := make([]*extractors.File, len(unknown)), time.Now()
	workspace.InParallel(len(unknown), func(i int, _ *bytes.Buffer) {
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
