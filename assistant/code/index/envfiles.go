package index

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"aiserve/assistant/workspace"
)

// maxEnvFolders bounds the search for env files. Folders are visited level by level, so what is left out is deepest.
const maxEnvFolders, maxHomeEnvFolders = 100_000, 2000

// maxEnvPause is the longest that RecentEnvFiles goes without looking for new files.
const maxEnvPause = 2 * time.Second

// envFinder knows where a root's env files and settings files are. It does not share the sweep's listing,
// because no request may leave before it is done, and because the sweep passes over folders such as .devcontainer.
type envFinder struct {
	once sync.Once
	lock chan struct{} // a mutex that a cancelled caller can stop waiting for

	folders  map[string]*envFolder
	files    []string
	settings []settingsFile
	ignored  []string // the withheld folders
	duration time.Duration
	ended    time.Time
	searches int
	watch    treeWatch

	ignoredTops map[string]*envFolder
	read        map[string]stamp // of the settings files, as they were last read
}

// envFolder is what matters of a folder's listing. It is immutable.
type envFolder struct {
	path           string
	stamp          stamp
	files          []string
	settings       []settingsFile
	below, ignored []string
}

// EnvFiles lists the env files of the root as it is now, git-ignored ones too, but none inside a
// withheld folder. Only the folders that have changed are listed again. The list is incomplete if ctx ends.
func (x *Index) EnvFiles(ctx context.Context, view *workspace.View) []string {
	return x.envFinder.find(ctx, view, 0)
}

// RecentEnvFiles is EnvFiles for a caller that comes at every keystroke. In a large root, the list
// may be up to maxEnvPause old.
func (x *Index) RecentEnvFiles(ctx context.Context, view *workspace.View) []string {
	return x.envFinder.find(ctx, view, pauseFactor)
}

// find searches again unless the last search ended less than factor times its own duration ago.
func (f *envFinder) find(ctx context.Context, view *workspace.View, factor time.Duration) []string {
	if !f.acquire(ctx) {
		return nil
	}
	defer f.release()
	if view.Root != "" && time.Since(f.ended) >= min(factor*f.duration, maxEnvPause) {
		f.search(ctx, view)
	}
	return f.files
}

// acquire takes the lock, unless ctx ends first.
func (f *envFinder) acquire(ctx context.Context) bool {
	f.once.Do(func() { f.lock = make(chan struct{}, 1) })
	select {
	case f.lock <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (f *envFinder) release() { <-f.lock }

func (f *envFinder) search(ctx context.Context, view *workspace.View) {
	if f.watch.unchanged(view.Root) && !anyReadable(view, f.ignored) {
		return
	}
	// A process that answers one question would only pay for a watch. A turn searches up to twice.
	const searchesUnwatched = 2
	f.searches++
	newWatch := f.searches > searchesUnwatched && f.watch.start(view.Root, len(f.folders))

	started, limit := time.Now(), maxEnvFolders
	if view.HoldsHome() {
		limit = maxHomeEnvFolders
	}
	folders := make(map[string]*envFolder, len(f.folders))
	var files []string
	f.settings, f.ignored = f.settings[:0], f.ignored[:0]
	for level := range workspace.Descend(".", func(dir string) ([]*envFolder, []string) {
		folder := f.folders[dir]
		if ctx.Err() == nil { // else what is known is kept for the next search
			if newWatch || folder == nil {
				f.watch.add(view.Abs(dir))
			}
			folder = visitEnvFolder(view, dir, folder, started)
		}
		if folder == nil {
			return nil, nil
		}
		return []*envFolder{folder}, folder.below
	}) {
		for _, folder := range level {
			folders[folder.path], files = folder, append(files, folder.files...)
			f.settings, f.ignored = append(f.settings, folder.settings...), append(f.ignored, folder.ignored...)
		}
		if len(folders) >= limit {
			break
		}
	}
	f.folders, f.files = folders, files
	if ctx.Err() != nil {
		f.watch.stop() // The changes that it reported may not all have been found.
		return
	}
	f.duration, f.ended = time.Since(started), time.Now()
}

// close ends the watch for good.
func (f *envFinder) close() {
	f.acquire(context.Background())
	defer f.release()
	f.watch.stop()
	f.watch.givenUp = true
}

// anyReadable reports whether a folder that was withheld no longer is. An edit of an ignore file
// or of the settings does that, and changes no folder.
func anyReadable(view *workspace.View, withheld []string) bool {
	return slices.ContainsFunc(withheld, func(name string) bool { return view.Withheld(name, true) == nil })
}

// visitEnvFolder returns old if the folder has not changed, and nil if it has gone.
func visitEnvFolder(view *workspace.View, dir string, old *envFolder, now time.Time) *envFolder {
	info, err := os.Stat(view.Abs(dir))
	if err != nil {
		return nil
	}
	folder := &envFolder{path: dir, stamp: stampOf(info, now)}
	if old != nil && old.stamp.matches(folder.stamp) && !anyReadable(view, old.ignored) {
		return old
	}
	entries, _ := view.Entries(dir) // an unreadable folder is an empty one
	if dir != "." && slices.ContainsFunc(entries, marksInstalled) {
		return folder
	}
	for _, entry := range entries {
		switch {
		case !entry.IsDir():
			if workspace.IsEnvFile(entry.Path) {
				folder.files = append(folder.files, entry.Path)
			} else if kind := workspace.SettingsKindOf(entry.Path); kind != workspace.NotSettings {
				folder.settings = append(folder.settings, settingsFile{entry.Path, kind})
			}
		case entry.Withheld != nil:
			folder.ignored = append(folder.ignored, entry.Path)
		case !workspace.IsGeneratedFolder(entry.Name()):
			folder.below = append(folder.below, entry.Path)
		}
	}
	return folder
}
