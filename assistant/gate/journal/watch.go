package journal

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/folders"
)

// heartbeat is how often a running command's record says that its process is alive.
const heartbeat = 500 * time.Millisecond

// Watch finds out what a command changes. It knows the workspace as it was before the command.
type Watch struct {
	*Pending
	baseline baseline
	stop     func()    // ends the heartbeat
	until    time.Time // if not zero, what has changed after this moment is not the command's doing
}

// Watch records the workspace before a command runs. The caller must call Compare, then Finish or Discard, and then Close.
func (j Journal) Watch(ctx context.Context, view *workspace.View, header Header) (*Watch, error) {
	pending, err := j.Begin(Record{Header: header})
	if err != nil {
		return nil, err
	}
	w := &Watch{Pending: pending}
	if w.baseline, err = j.updateBaseline(ctx, view, pending.dir); err != nil {
		pending.Discard()
		return nil, err
	}
	alive, stop := context.WithCancel(context.Background())
	w.stop = stop
	go func() {
		for alive.Err() == nil {
			now := time.Now()
			_ = os.Chtimes(filepath.Join(pending.dir, lockName), now, now) // It fails once the record is finished.
			select {
			case <-alive.Done():
			case <-time.After(heartbeat):
			}
		}
	}()
	return w, nil
}

// Resume returns the watch of a command whose process has died. It fails if the process died before the command began.
func (p *Pending) Resume() (*Watch, error) {
	lastBeat, err := os.Stat(filepath.Join(p.dir, lockName))
	if err != nil {
		return nil, err
	}
	until := lastBeat.ModTime().Add(2 * heartbeat)
	if ended, err := os.Stat(filepath.Join(p.dir, endedStamp)); err == nil {
		until = ended.ModTime()
	}
	b, err := openBaseline(p.dir)
	return &Watch{Pending: p, baseline: b, stop: func() {}, until: until}, err
}

// MarkEnded notes that the command has ended, so that Resume knows exactly which changes came later.
func (w *Watch) MarkEnded() {
	_ = os.WriteFile(filepath.Join(w.dir, endedStamp), nil, 0o600) // Without it, Resume goes by the heartbeat.
}

// Close ends the watch. If its record is neither finished nor discarded, Interrupted finds it.
func (w *Watch) Close() {
	w.stop()
	w.baseline.close()
	w.Release()
}

// Difference is what has happened in a workspace during a watch.
type Difference struct {
	Changes   []Change
	Uncovered []string // paths that have changed, and cannot be taken back
	Ignored   []string // paths in build output and the like that have been written, perhaps by another program
	// Later holds the files that were written after the command's process died. Nobody can tell
	// whether the command had changed them too.
	Later []Change
}

// Compare returns what has changed since the watch began. view must be made after the command has ended.
func (w *Watch) Compare(ctx context.Context, view *workspace.View) (Difference, error) {
	defer w.baseline.close() // On Windows the record cannot be removed while the pack is open.
	s := scanner{view: view, earlier: w.baseline.Tree, keepSkipped: true}
	now, err := s.scan(ctx)
	if err != nil {
		return Difference{}, err
	}
	ignored := unrecordedWrites(view, now, w.Started)
	if !s.differs.Load() {
		return Difference{Ignored: ignored}, nil
	}
	c := comparison{scanner: &s, baseline: w.baseline, until: w.until, removed: map[string]folders.Stamp{}, appeared: map[uint64]string{}}
	c.compareFolders(".", &w.baseline.Tree.Root, &now.Root)
	found, err := c.load(ctx)
	found.Ignored = slices.DeleteFunc(ignored, func(name string) bool {
		return slices.ContainsFunc(found.Changes, func(change Change) bool { return change.Path == name })
	})
	return found, err
}

// Unchanged reports whether the workspace seems to be as it was when the watch began. The watch goes on, so Compare finds whatever this misses.
func (w *Watch) Unchanged(ctx context.Context, view *workspace.View) bool {
	s := scanner{view: view, earlier: w.baseline.Tree, keepSkipped: true, trustWatch: true}
	_, err := s.scan(ctx)
	return err == nil && !s.differs.Load()
}

// KeepEarlier saves the files of changes as they were before, where the user can open them. It returns their folder.
func (w *Watch) KeepEarlier(changes []Change) (dir string, err error) {
	dir = filepath.Join(w.journal.conversationDir(w.Conversation), "before-"+url.QueryEscape(w.ID))
	for _, change := range changes {
		path := filepath.Join(dir, filepath.FromSlash(change.Path))
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(change.Before.Data), 0o600)); err != nil {
			return "", err
		}
	}
	return dir, nil
}
