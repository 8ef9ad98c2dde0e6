package index

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/folders"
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
	visited  []*envFolder // the same, level by level
	files    []string
	withheld []envVisit
	duration time.Duration
	ended    time.Time
	searches int
	watcher  *folders.Cache
	version  folders.Version // of the watcher at the last search, if it watched every folder
}

// envFolder is what matters of a folder's listing.
type envFolder struct {
	listing   *folders.Listing
	withheld  bool // only its top is searched, since what lies deeper is mostly build output
	installed bool // it is a virtual environment or a cache, and counts as empty
	files     []string
	below     []envVisit
	settings  []settingsFile // nil until they are asked for
}

// envVisit is a folder that is still to be searched.
type envVisit struct {
	path     string
	withheld bool
}

// EnvFiles lists the env files of the root as it is now, git-ignored ones too. Of a withheld
// folder it lists only those at the top. The list is incomplete if ctx ends.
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
	// A process that answers one question would only pay for a watch. A turn searches up to twice.
	const searchesUnwatched = 2
	if f.searches++; f.searches > searchesUnwatched {
		view.Folders.Watch()
	}
	version := view.Folders.Version()
	if version != 0 && version == f.version && view.Folders == f.watcher && !anyReadable(view, f.withheld) {
		return
	}
	started, limit := time.Now(), maxEnvFolders
	if view.HoldsHome() {
		limit = maxHomeEnvFolders
	}
	byDir := make(map[string]*envFolder, len(f.folders))
	var files []string
	var unwatched atomic.Bool
	f.visited, f.withheld = f.visited[:0], f.withheld[:0]
	for level := range workspace.Descend(envVisit{path: "."}, func(visit envVisit) ([]*envFolder, []envVisit) {
		folder := f.folders[visit.path]
		if ctx.Err() == nil { // else what is known is kept for the next search
			listing, watched, err := view.Folders.ListOften(visit.path)
			if (!watched || err != nil) && !errors.Is(err, fs.ErrPermission) { // The parent's watch reports new permissions.
				unwatched.Store(true)
			}
			folder = examineFolder(view, listing, visit.withheld, folder)
		}
		if folder == nil {
			return nil, nil
		}
		return []*envFolder{folder}, folder.below
	}) {
		for _, folder := range level {
			byDir[folder.listing.Dir], files = folder, append(files, folder.files...)
			if folder.withheld {
				f.withheld = append(f.withheld, envVisit{folder.listing.Dir, true})
			}
		}
		f.visited = append(f.visited, level...)
		if len(byDir) >= limit {
			break
		}
	}
	f.folders, f.files, f.version = byDir, files, 0
	if ctx.Err() != nil {
		return
	}
	if !unwatched.Load() {
		f.version, f.watcher = version, view.Folders
	}
	f.duration, f.ended = time.Since(started), time.Now()
}

// anyReadable reports whether a folder that was withheld no longer is. An edit of an ignore file
// or of the settings does that, and changes no folder.
func anyReadable(view *workspace.View, visits []envVisit) bool {
	return slices.ContainsFunc(visits, func(visit envVisit) bool { return visit.withheld && view.Withheld(visit.path, true) == nil })
}

// examineFolder returns old if that still holds. It applies the privacy rules only to folders, since that is slow.
func examineFolder(view *workspace.View, listing *folders.Listing, withheld bool, old *envFolder) *envFolder {
	if old != nil && old.listing == listing && old.withheld == withheld && !anyReadable(view, old.below) {
		return old
	}
	folder := &envFolder{listing: listing, withheld: withheld}
	for _, item := range listing.Items {
		switch {
		case listing.Dir != "." && workspace.MarksGeneratedFolder(item.Name()) && (withheld || view.Judge(listing, item).Readable()):
			return &envFolder{listing: listing, withheld: withheld, installed: true}
		case !item.IsDir():
			if workspace.IsEnvFile(item.Path) {
				folder.files = append(folder.files, item.Path)
			}
		case !withheld && !workspace.IsGeneratedFolder(item.Name()) && item.Name() != ".git":
			folder.below = append(folder.below, envVisit{item.Path, view.Judge(listing, item).Withheld != nil})
		}
	}
	return folder
}
