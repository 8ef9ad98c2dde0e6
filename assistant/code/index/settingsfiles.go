package index

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"slices"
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

// ReadChangedSettings calls use, from several goroutines, with each settings file that it has not
// yet been given as it is now. Withheld files count too, so the text must not be sent anywhere.
func (x *Index) ReadChangedSettings(ctx context.Context, view *workspace.View, use func(kind workspace.SettingsKind, text string)) {
	f := &x.envFinder
	if view.Root == "" || !f.acquire(ctx) {
		return
	}
	defer f.release()
	if f.search(ctx, view); ctx.Err() != nil {
		return
	}
	files := f.settingsFiles(view)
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
		if current.matches(f.read[name]) {
			stamps[i] = current
		} else if ctx.Err() == nil && total.Add(info.Size) <= maxSettingsBytes && view.Skim(buffer, name) == nil {
			use(files[i].kind, workspace.Decode(buffer.String()))
			stamps[i] = current
		}
	})
	f.read = make(map[string]stamp, len(files))
	for i, file := range files {
		f.read[file.path] = stamps[i]
	}
}

// settingsFiles lists the settings files that the last search has passed, likeliest and then shallowest first.
func (f *envFinder) settingsFiles(view *workspace.View) (files []settingsFile) {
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
