package index

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"aiserve/assistant/workspace"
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
	files := slices.Concat(f.settings, f.settingsInIgnored(view))
	slices.SortStableFunc(files, func(a, b settingsFile) int { return cmp.Compare(a.kind, b.kind) })
	files = files[:min(len(files), maxSettingsFiles)]

	stamps, now := make([]stamp, len(files)), time.Now()
	var total atomic.Int64
	workspace.InParallel(len(files), func(i int, buffer *bytes.Buffer) {
		file := files[i]
		info, err := os.Stat(view.Abs(file.path))
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxSettingsFileBytes {
			return
		}
		current := stampOf(info, now)
		if current.matches(f.read[file.path]) {
			stamps[i] = current
		} else if ctx.Err() == nil && total.Add(info.Size()) <= maxSettingsBytes && view.Skim(buffer, file.path) == nil {
			use(file.kind, workspace.Decode(buffer.String()))
			stamps[i] = current
		}
	})
	f.read = make(map[string]stamp, len(files))
	for i, file := range files {
		f.read[file.path] = stamps[i]
	}
}

// settingsInIgnored lists the settings files at the top of the folders that git ignores, such as
// Flask's instance/config.py. Commands can read those, and what lies deeper is mostly build output.
func (f *envFinder) settingsInIgnored(view *workspace.View) (files []settingsFile) {
	tops, now := make([]*envFolder, len(f.ignored)), time.Now()
	workspace.InParallel(len(tops), func(i int, _ *bytes.Buffer) {
		if dir := f.ignored[i]; !workspace.IsGeneratedFolder(path.Base(dir)) && !view.Confidential(dir, true) {
			tops[i] = visitEnvFolder(view, dir, f.ignoredTops[dir], now)
		}
	})
	f.ignoredTops = map[string]*envFolder{}
	for _, top := range tops {
		if top != nil {
			f.ignoredTops[top.path], files = top, append(files, top.settings...)
		}
	}
	return files
}
