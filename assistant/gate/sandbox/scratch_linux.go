package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"aiserve/assistant/workspace"
)

// maxScratchEntries bounds the search of one temporary folder, which follows every command.
const maxScratchEntries = 2000

// mountScratch lays a part of the scratch folder over dir, and reports what is left there.
func mountScratch(j *invocation, table mountTable, dir string) error {
	if table.visible(dir) {
		if !exists(dir) {
			return nil // there is nothing to mount on
		}
		dir = workspace.RealPath(dir)
	}
	m := mount{From: j.scratchFor(dir), To: dir, Writable: true}
	if err := os.MkdirAll(m.From, 0o700); err != nil {
		return err
	}
	table.add(m)
	j.reporters = append(j.reporters, func(result *Result) {
		files := leftovers(m, table, j.start.UnixNano(), j.Line+"\n"+result.Output)
		switch {
		case len(files) == 0:
		case j.throwaway:
			result.Notes = append(result.Notes, fmt.Sprintf("The command had a %s of its own, which is now deleted, with %s.", dir, listOf(files)))
		default:
			result.Notes = append(result.Notes, fmt.Sprintf(
				"The sandbox has a %s of its own, which now holds %s. Outside the sandbox that folder is %s, and it is deleted with this conversation.",
				dir, listOf(files), m.From))
		}
	})
	return nil
}

// leftovers lists the files that came into a scratch mount since start, and that someone may
// look for: those that were moved there, and those that the command's text points to. The rest
// are tools' own temporary files.
func leftovers(m mount, table mountTable, start int64, text string) (files []string) {
	folderNamed := strings.Contains(text, "/"+filepath.Base(m.To)) || m.To == "/tmp" && strings.Contains(text, "TMPDIR")
	queue := []string{"."}
	for seen := 0; len(queue) > 0 && seen < maxScratchEntries; queue = queue[1:] {
		entries, _ := os.ReadDir(filepath.Join(m.From, queue[0])) // the command may have locked it
		for _, entry := range entries {
			seen++
			name := filepath.Join(queue[0], entry.Name())
			if _, isMountPoint := table[filepath.Join(m.To, name)]; isMountPoint {
				continue
			}
			if entry.IsDir() {
				queue = append(queue, name)
				continue
			}
			info, err := entry.Info()
			if err != nil || changeTime(info) < start {
				continue
			}
			moved := info.ModTime().UnixNano() < start
			if moved || folderNamed || strings.Contains(text, entry.Name()) {
				files = append(files, name)
			}
		}
	}
	return files
}

func changeTime(info os.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
