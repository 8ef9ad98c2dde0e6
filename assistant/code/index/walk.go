package index

import (
	"errors"
	"iter"
	"slices"

	"aiserve/assistant/workspace"
)

// The reasons for which a walk passes over what is not withheld.
var (
	errNotRegular = errors.New("it is a link or a special file")
	errInstalled  = errors.New("it holds dependencies or a cache")
	errHidden     = errors.New("it is a hidden folder that git does not track")
)

// Walk yields the user's own files under a folder, a level at a time. exhausted is asked before each folder.
func Walk(view *workspace.View, top string, exhausted func() bool) iter.Seq[[]workspace.Entry] {
	return WalkReporting(view, top, exhausted, func(string, error) {})
}

// WalkReporting is Walk for a caller that must know what was passed over. skip is called concurrently.
func WalkReporting(view *workspace.View, top string, exhausted func() bool, skip func(name string, reason error)) iter.Seq[[]workspace.Entry] {
	return walk(view, view.Entries, top, exhausted, skip)
}

func walk(view *workspace.View, list func(dir string) ([]workspace.Entry, error), top string, exhausted func() bool, skip func(name string, reason error)) iter.Seq[[]workspace.Entry] {
	start, err := view.Resolve(top, true)
	if err != nil {
		skip(top, err)
		return func(func([]workspace.Entry) bool) {}
	}
	return workspace.Descend(start, func(dir string) (files []workspace.Entry, folders []string) {
		if exhausted() {
			return nil, nil
		}
		entries, err := list(dir)
		if err != nil {
			skip(dir, err)
		}
		entries = usersOwn(view, start, dir, entries, skip)
		for _, entry := range entries {
			if entry.IsDir() {
				folders = append(folders, entry.Path)
			}
		}
		return slices.DeleteFunc(entries, workspace.Entry.IsDir), folders
	})
}

// usersOwn keeps the readable entries of dir, without what tools have put there. The top of a
// walk is what was asked for, so it is never passed over itself.
func usersOwn(view *workspace.View, top, dir string, entries []workspace.Entry, skip func(name string, reason error)) []workspace.Entry {
	if dir != top && slices.ContainsFunc(entries, marksInstalled) {
		skip(dir, errInstalled)
		return nil
	}
	return slices.DeleteFunc(entries, func(entry workspace.Entry) bool {
		reason := Unreadable(entry)
		if reason == nil && entry.IsDir() {
			reason = madeByTools(view, entry)
		}
		if reason != nil {
			skip(entry.Path, reason)
		}
		return reason != nil
	})
}

// Unreadable returns why an entry is neither listed nor walked, or nil.
func Unreadable(entry workspace.Entry) error {
	if entry.Withheld == nil && !entry.Readable() {
		return errNotRegular
	}
	return entry.Withheld
}

func madeByTools(view *workspace.View, folder workspace.Entry) error {
	switch name := folder.Name(); {
	case workspace.IsGeneratedFolder(name):
		return errInstalled
	case name[0] == '.' && name != ".github" && name != ".ci" && !view.Tracked(folder.Path, true):
		return errHidden
	}
	return nil
}

// marksInstalled reports whether an entry shows its folder to be a virtual environment or a cache.
func marksInstalled(e workspace.Entry) bool {
	return e.Readable() && workspace.MarksGeneratedFolder(e.Name())
}
