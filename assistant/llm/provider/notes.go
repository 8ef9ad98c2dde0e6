package provider

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"aiserve/assistant/support/fsutil"
)

// notePath names the file that keeps a fact about a model or a server for later processes. It is "" if nothing is kept.
func (f *Finder) notePath(kind, subject string) string {
	if f.Dir == "" {
		return ""
	}
	digest := sha256.Sum256([]byte(subject))
	return filepath.Join(f.Dir, "notes", fmt.Sprintf("%s-%x", kind, digest[:8]))
}

// readNote returns "" if there is no note.
func readNote(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func writeNote(path, text string) {
	if path != "" {
		_ = fsutil.ReplacePrivate(path, []byte(text)) // Without it, the fact is only learnt again.
	}
}

// storedFlag is a model.Flag that outlasts the process, since each `aiserve ask` is a new one.
type storedFlag struct {
	path  string
	once  sync.Once
	value atomic.Bool
}

func (s *storedFlag) Load() bool {
	s.once.Do(func() { s.value.Store(readNote(s.path) == "true") })
	return s.value.Load()
}

func (s *storedFlag) Store(value bool) {
	if s.Load() != value {
		s.value.Store(value)
		writeNote(s.path, fmt.Sprint(value))
	}
}

// FormerDefault notes that a hosted provider's default is in use. It returns the one that was in use before, if that is another.
func (f *Finder) FormerDefault(e Endpoint) string {
	if !e.IsDefault || !e.preset.Hosted() {
		return ""
	}
	path := f.notePath("default", e.BaseURL)
	former := readNote(path)
	if former == e.Name {
		return ""
	}
	writeNote(path, e.Name)
	return former
}
