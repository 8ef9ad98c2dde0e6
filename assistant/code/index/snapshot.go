package index

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"aiserve/assistant/code/library"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/folders"
	"aiserve/extractors"
)

// maxParseTime is how long one question may spend on files that have not been parsed yet.
// What it has parsed is cached, so the next question gets further.
const maxParseTime = 700 * time.Millisecond

// Snapshot is the workspace as one question sees it: each file is read once. It is not safe
// for concurrent use.
type Snapshot struct {
	*workspace.View
	ctx   context.Context
	index *Index
	taken time.Time

	caughtUp     *listing
	caughtUpAt   time.Time
	files        []*File
	openFiles    func() []string
	buffers      map[string]*File
	folders      map[folderKey][]*File
	sweptFolders map[string][]*File
	sources      map[string]*Source
	parseTime    time.Duration

	libraries    *library.Set
	libraryWait  time.Duration // what is left of the question's share
	libraryBytes int64         // how much library text has been looked at
	libraryLate  bool          // some of it was not ready in time
}

// folderKey names one listing of a folder.
type folderKey struct{ dir, skippedSuffix string }

// Source is a file with its outline.
type Source struct {
	Path string
	*extractors.File
}

// Snapshot starts a question. It first brings the list of files up to date where that is
// quick, or a checkout has happened.
func (x *Index) Snapshot(ctx context.Context, view *workspace.View) *Snapshot {
	s := x.Peek(ctx, view)
	if view.Root != "" && x.needsSweep(view) {
		s.CatchUp()
	}
	return s
}

// Peek takes a snapshot without waiting for a sweep.
func (x *Index) Peek(ctx context.Context, view *workspace.View) *Snapshot {
	return &Snapshot{
		View: view, ctx: ctx, index: x, taken: time.Now(), openFiles: sync.OnceValue(view.OpenFiles),
		folders: map[folderKey][]*File{}, sweptFolders: map[string][]*File{}, sources: map[string]*Source{},
		libraryWait: libraryShare(ctx),
	}
}

// CatchUp brings the list of files up to date, for work that depends on all of it.
func (s *Snapshot) CatchUp() {
	if s.caughtUp == nil && s.Root != "" {
		s.caughtUp, s.files = s.index.catchUp(s.ctx, s.View, s.taken), nil
		s.caughtUpAt = time.Now()
	}
}

// ChangedFiles lists what differs from the last commit. After CatchUp it waits a moment for git.
// If the list is not current, it is the last one that git has given.
func (s *Snapshot) ChangedFiles() (names []string, current bool) {
	changes := &s.index.changes
	if s.caughtUp != nil && !s.caughtUp.slow() && !s.caughtUp.partial {
		wait(s.ctx, changes.update(s.index.context(), s.View), time.Until(s.caughtUpAt.Add(maxGitWait)))
	}
	current = s.caughtUp != nil && changes.current()
	return s.Readable(changes.list()), current
}

// Load reads and outlines a file that the user named.
func (s *Snapshot) Load(name string) (*Source, error) {
	if source := s.sources[name]; source != nil {
		return source, nil
	}
	text, err := s.readAgain(name)
	if err != nil {
		return nil, err
	}
	languageID := ""
	if document := s.Buffer(name); document != nil {
		languageID = document.LanguageID
	}
	return s.Adopt(name, languageID, text), nil
}

func (s *Snapshot) readAgain(name string) (string, error) {
	if s.InLibrary(name) {
		return s.Read(name)
	}
	return s.ReadAgain(name, s.index.outlines.text(name))
}

// Adopt outlines a text under a name. There need not be a file of that name.
func (s *Snapshot) Adopt(name, languageID, text string) *Source {
	started := time.Now()
	file := s.index.outlines.of(name, languageOf(name, languageID, text), text)
	s.parseTime += time.Since(started)
	s.sources[name] = &Source{name, file}
	return s.sources[name]
}

// Source outlines a file that might be useful. It returns nil if the file cannot be read or
// has no outline, or the question has used up its share of parsing.
func (s *Snapshot) Source(name string) *Source {
	source, known := s.sources[name]
	switch {
	case known:
	case s.InLibrary(name):
		source = s.librarySource(name)
		s.sources[name] = source
	case s.parseTime < maxParseTime && s.ctx.Err() == nil:
		source, _ = s.Load(name)
		s.sources[name] = source
	}
	if source == nil || source.Language == nil {
		return nil
	}
	return source
}

// Files lists every indexed file by path, with open buffers in place of what is on disk.
// A file that has become private since the last sweep is still listed, but cannot be read.
func (s *Snapshot) Files() []*File {
	if s.files == nil {
		s.files = s.withBuffers(s.listing().files, "")
	}
	return s.files
}

// Folder lists the files directly in dir as they are now.
func (s *Snapshot) Folder(dir string) []*File { return s.folder(dir, "") }

// FolderExcept is Folder without the files whose name ends in suffix, which saves checking them.
func (s *Snapshot) FolderExcept(dir, suffix string) []*File { return s.folder(dir, suffix) }

// AsSwept lists the files directly in dir as the last sweep saw them, so their words may be out of
// date. It lists none if a file has been made or removed there since.
func (s *Snapshot) AsSwept(dir string) []*File {
	files, known := s.sweptFolders[dir]
	swept := s.listing().folders[dir]
	if swept == nil && s.InLibrary(dir) {
		return s.Folder(dir)
	}
	if known || swept == nil {
		return files
	}
	if swept.stamp.matches(stampOf(folders.StampOf(s.Abs(dir)), s.taken)) {
		files = s.withBuffers(swept.files, dir)
	}
	s.sweptFolders[dir] = files
	return files
}

func (s *Snapshot) folder(dir, skipped string) []*File {
	unswept := s.InLibrary(dir) && s.listing().folders[dir] == nil
	key := folderKey{dir, skipped}
	if unswept {
		key.skippedSuffix = ""
	}
	if files, known := s.folders[key]; known {
		return files
	}
	if unswept {
		s.folders[key] = s.libraryFolder(dir)
		return s.folders[key]
	}
	entries, _ := s.List(dir)
	entries = slices.DeleteFunc(entries, func(e workspace.Entry) bool {
		return e.IsDir() || extractors.ForPath(e.Path) == nil || skipped != "" && strings.HasSuffix(e.Path, skipped)
	})
	files, known, now := make([]*File, len(entries)), s.listing().files, time.Now()
	workspace.InParallel(len(entries), func(i int, buffer *bytes.Buffer) {
		name := entries[i].Path
		info := folders.StampOf(s.Abs(name))
		if info == (folders.Stamp{}) {
			return
		}
		files[i] = findOrNew(known, name)
		if current := stampOf(info, now); !files[i].stamp.matches(current) {
			files[i] = scanFile(s.View, name, info.Size, current, buffer)
		}
	})
	files = slices.DeleteFunc(files, func(file *File) bool { return file == nil })
	s.folders[key] = s.withBuffers(files, dir)
	return s.folders[key]
}

// WithSuffix lists the files whose path ends in these whole path elements.
func (s *Snapshot) WithSuffix(suffix string) (names []string) {
	candidates := slices.Concat(s.listing().withBase(path.Base(suffix)), s.openFiles())
	slices.Sort(candidates)
	for _, name := range slices.Compact(candidates) {
		if rest, ok := strings.CutSuffix(name, suffix); ok && (rest == "" || strings.HasSuffix(rest, "/")) {
			names = append(names, name)
		}
	}
	return names
}

func (s *Snapshot) listing() *listing { return cmp.Or(s.caughtUp, s.index.listing.Load(), &listing{}) }

// Partial reports whether some of the workspace has not been checked, or not scanned.
func (s *Snapshot) Partial() bool { return s.listing().partial }

// unsavedFiles returns the unsaved buffers by name.
func (s *Snapshot) unsavedFiles() map[string]*File {
	if s.buffers == nil {
		s.buffers = map[string]*File{}
		scans := s.index.buffers.scan(s.Documents())
		for _, name := range s.openFiles() {
			if document := s.Buffer(name); document.Unsaved() {
				s.buffers[name] = &File{Path: name, Language: extractors.ForPath(name), words: scans[document]}
				if merged, _ := s.MergedText(document); merged != document.Text {
					s.buffers[name].words = scan([]byte(workspace.Decode(merged)), s.buffers[name].Language)
				}
			}
		}
	}
	return s.buffers
}

// withBuffers puts the unsaved buffers into a list of the files in dir. If dir is "", the list is of all files.
func (s *Snapshot) withBuffers(files []*File, dir string) []*File {
	files = slices.Clone(files)
	for name, buffer := range s.unsavedFiles() {
		if i, onDisk := find(files, name); onDisk {
			files[i] = buffer
		} else if dir == "" || path.Dir(name) == dir {
			files = slices.Insert(files, i, buffer)
		}
	}
	return files
}
