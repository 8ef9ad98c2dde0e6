package index

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/folders"
)

// The bounds of one call of ReadChangedSettings. What they leave out is the least likely to hold a password.
const (
	maxSettingsFiles     = 5000
	maxSettingsFileBytes = 1 << 20
	maxSettingsBytes     = 16 << 20
)

// settingsFile is a file that may hold passwords.
type settingsFile struct {
	path string
	kind workspace.SettingsKind
}

// readSettings has the stamps of the settings files, as they were last read.
type readSettings struct {
	sync.Mutex
	stamps map[string]stamp
}

// ReadChangedSettings calls use, from several goroutines, with each settings file that it has not
// yet been given as it is now. Withheld files count too, so the text must not be sent anywhere.
func (x *Index) ReadChangedSettings(ctx context.Context, view *workspace.View, use func(kind workspace.SettingsKind, text string)) {
	x.settings.Lock() // A second caller must not go on before the first has learnt all.
	defer x.settings.Unlock()
	files := x.envFinder.settingsFiles(ctx, view)
	if ctx.Err() != nil {
		return
	}
	stamps, now := make([]stamp, len(files)), time.Now()
	var total atomic.Int64
	workspace.InParallel(len(files), func(i int, buffer *bytes.Buffer) {
		name := files[i].path
		info := folders.StampOf(view.Abs(name))
		if info.Mode&fs.ModeSymlink != 0 {
			info = folders.StampOf(workspace.RealPath(view.Abs(name)))
		}
		if !info.IsRegular() || info.Size > maxSettingsFileBytes {
			return
		}
		current := stampOf(info, now)
		if current.matches(x.settings.stamps[name]) {
			stamps[i] = current
		} else if ctx.Err() == nil && total.Add(info.Size) <= maxSettingsBytes && view.Skim(buffer, name) == nil {
			use(files[i].kind, workspace.Decode(buffer.String()))
			stamps[i] = current
		}
	})
	x.settings.stamps = make(map[string]stamp, len(files))
	for i, file := range files {
		x.settings.stamps[file.path] = stamps[i]
	}
}

// settingsFiles lists the root's settings files, likeliest and then shallowest first.
func (f *envFinder) settingsFiles(ctx context.Context, view *workspace.View) (files []settingsFile) {
	if view.Root == "" || !f.acquire(ctx) {
		return nil
	}
	defer f.release()
	f.search(ctx, view)
	for _, folder := range f.visited {
		// A command can read an ignored file such as Flask's instance/config.py, but not a private folder.
		if !folder.withheld || !view.Confidential(folder.listing.Dir, true) {
			files = append(files, folder.settingsFiles()...)
		}
	}
	slices.SortStableFunc(files, func(a, b settingsFile) int { return cmp.Compare(a.kind, b.kind) })
	return files[:min(len(files), maxSettingsFiles)]
}

func (f *envFolder) settingsFiles() []settingsFile {
	if f.settings != nil || f.installed {
		return f.settings
	}
	f.settings = []settingsFile{}
	for _, item := range f.listing.Items {
		if kind := workspace.SettingsKindOf(item.Path); kind != workspace.NotSettings && !item.IsDir() && !workspace.IsEnvFile(item.Path) {
			f.settings = append(f.settings, settingsFile{item.Path, kind})
		}
	}
	return f.settings
}
