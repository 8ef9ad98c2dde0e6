package resolve

import (
	"cmp"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/workspace"
)

// tree is the file system as module systems see it. Its paths are absolute, with slashes and no
// volume, because the workspace may be only a part of its project. The manifest is then above the
// root, and an import may leave the root and come back. Code is only ever read inside the root,
// and in libraries, which the snapshot shows as folders of the root.
type tree struct {
	files        *index.Snapshot
	volume, root string
	texts        map[string]string
}

func newTree(files *index.Snapshot) tree {
	volume := filepath.VolumeName(files.Root)
	return tree{files, volume, cmp.Or(filepath.ToSlash(files.Root[len(volume):]), "/"), map[string]string{}}
}

// absPath turns a workspace path into an absolute path.
func (t tree) absPath(name string) string { return path.Join(t.root, name) }

// workspacePath turns an absolute path into a workspace path, if it is inside the root.
func (t tree) workspacePath(at string) (name string, inside bool) {
	if at == t.root {
		return ".", true
	}
	return strings.CutPrefix(at, strings.TrimSuffix(t.root, "/")+"/")
}

func (t tree) inWorkspace(at string) bool {
	_, inside := t.workspacePath(at)
	return inside
}

// inLibrary reports whether at is a part of a library. One outside the root has a path inside it here.
func (t tree) inLibrary(at string) bool {
	name, inside := t.workspacePath(at)
	return inside && t.files.InLibrary(name)
}

// source outlines a file. It returns nil for one outside the root.
func (t tree) source(at string) *index.Source {
	if name, inside := t.workspacePath(at); inside {
		return t.files.Source(name)
	}
	return nil
}

// isFolder reports whether at is a folder inside the root, or on the way to it.
func (t tree) isFolder(at string) bool {
	if name, inside := t.workspacePath(at); inside {
		return t.files.IsFolder(name)
	}
	return strings.HasPrefix(t.root, at+"/")
}

func (t tree) isFile(at string) bool {
	if name, inside := t.workspacePath(at); inside {
		return t.files.IsFile(name)
	}
	info, err := os.Stat(t.volume + at)
	return err == nil && info.Mode().IsRegular()
}

// firstFile returns base with the first of endings that makes it a file, or "".
func (t tree) firstFile(base string, endings ...string) string {
	for _, ending := range endings {
		if at := path.Clean(base + ending); t.isFile(at) {
			return at
		}
	}
	return ""
}

// read returns a file's text, or "". The text is used only to follow imports, and is never sent to the
// model. Outside the root, only manifests are read.
func (t tree) read(at string) string {
	text, known := t.texts[at]
	if known {
		return text
	}
	if name, inside := t.workspacePath(at); inside {
		text, _ = t.files.Read(name)
	} else if slices.Contains([]string{".mod", ".json", ".toml"}, path.Ext(at)) {
		text, _ = workspace.ReadText(t.volume + at)
	}
	t.texts[at] = text
	return text
}

// withSuffix lists the workspace's files whose path ends in these whole path elements.
func (t tree) withSuffix(suffix string) (paths []string) {
	for _, name := range t.files.WithSuffix(suffix) {
		paths = append(paths, t.absPath(name))
	}
	return paths
}

// manifests lists the project files of one name: the nearest above the root, then the workspace's.
func (t tree) manifests(name string) []string {
	for dir := range ancestors(t.root) {
		if at := path.Join(dir, name); t.read(at) != "" {
			return append([]string{at}, t.withSuffix(name)...)
		}
	}
	return t.withSuffix(name)
}

// isTest judges only the path from the root, since a whole project may lie in a folder named test.
func (t tree) isTest(at string) bool {
	name, inside := t.workspacePath(at)
	return inside && index.IsTest(name)
}

// ancestors yields the folders above a path, nearest first.
func ancestors(at string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(at); dir != at && yield(dir); {
			at, dir = dir, path.Dir(dir)
		}
	}
}
