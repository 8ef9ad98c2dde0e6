package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"aiserve/assistant/workspace"
)

// maxRewrittenBytes bounds the text that a command can hand to a buffer.
const maxRewrittenBytes = 16 << 20

// unsavedFile is a file in whose place a command sees a copy of its buffer, and may change that.
type unsavedFile struct {
	path, text string
	copied     string
	folder     *os.Root     // holds the file, whatever the command does to its path; nil if it cannot be detached
	saved      *diskVersion // set once it has been detached
}

// mountUnsaved lays a copy of each unsaved buffer over its file. A command may change the copy
// wherever it could have changed the file, and the result then has the new text.
func mountUnsaved(_ context.Context, j *invocation, table mountTable) error {
	var files []*unsavedFile
	for path, text := range j.Policy.Unsaved {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		copied := filepath.Join(j.temp, fmt.Sprint("unsaved", len(table)))
		if err := os.WriteFile(copied, []byte(text), info.Mode().Perm()); err != nil {
			return err
		}
		_, frozen := table[path]
		_, inside := workspace.Relative(j.Policy.Root, path)
		writable := inside && !frozen && table.above(path).Writable
		table.add(mount{From: copied, To: path, Writable: writable, Unsaved: writable})
		if writable {
			files = append(files, &unsavedFile{path: path, text: text, copied: copied})
		}
	}
	stopDetaching := serveDetach(j, table, files)
	j.reporters = append(j.reporters, func(result *Result) {
		stopDetaching()
		for _, file := range files {
			if file.saved == nil {
				file.reportCopy(result)
			} else {
				file.reportDetached(j, result)
			}
		}
	})
	return nil
}

// unsavedPaths lists the unsaved files that a command may change.
func unsavedPaths(mounts []mount) (paths []string) {
	for _, m := range mounts {
		if m.Unsaved {
			paths = append(paths, m.To)
		}
	}
	return paths
}

func (f *unsavedFile) reportCopy(result *Result) {
	after, err := workspace.ReadStart(f.copied, maxRewrittenBytes)
	if err != nil {
		result.Notes = append(result.Notes, fmt.Sprintf("What the command left in the unsaved %s could not be read, so its buffer is as it was.", filepath.Base(f.path)))
		return
	}
	f.reportText(after, result)
}

// reportText hands the buffer what the command has left in the file.
func (f *unsavedFile) reportText(after []byte, result *Result) {
	switch {
	case string(after) == f.text[:min(len(f.text), maxRewrittenBytes)]:
	case len(after) == maxRewrittenBytes:
		result.Notes = append(result.Notes, fmt.Sprintf("What the command left in the unsaved %s is too large, so its buffer is as it was.", filepath.Base(f.path)))
	default:
		result.Rewritten = append(result.Rewritten, Rewrite{Path: f.path, Before: f.text, After: string(after)})
	}
}
