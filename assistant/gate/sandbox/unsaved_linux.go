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

// mountUnsaved lays a copy of each unsaved buffer over its file. A command may change the copy
// wherever it could have changed the file, and the result then has the new text.
func mountUnsaved(_ context.Context, j *invocation, table mountTable) error {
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
		j.reporters = append(j.reporters, func(result *Result) { reportRewritten(path, copied, text, result) })
	}
	return nil
}

func reportRewritten(path, copied, before string, result *Result) {
	after, err := workspace.ReadStart(copied, maxRewrittenBytes)
	switch {
	case err != nil:
		result.Notes = append(result.Notes, fmt.Sprintf("What the command left in the unsaved %s could not be read, so its buffer is as it was.", filepath.Base(path)))
	case string(after) == before[:min(len(before), maxRewrittenBytes)]:
	case len(after) == maxRewrittenBytes:
		result.Notes = append(result.Notes, fmt.Sprintf("What the command left in the unsaved %s is too large, so its buffer is as it was.", filepath.Base(path)))
	default:
		result.Rewritten = append(result.Rewritten, Rewrite{Path: path, Before: before, After: string(after)})
	}
}
