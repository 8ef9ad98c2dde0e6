package statedir

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"aiserve/assistant/workspace"
)

// sampledFiles is how many of a root's entries stand for its contents.
const sampledFiles = 32

// contents recognises a project whose folder has been made anew: by a clone, by a move to another
// file system, or by the start of a container.
type contents struct {
	Files       []string `json:"files,omitempty"`   // digests of the name, size and time of the root's first entries
	Remotes     []string `json:"remotes,omitempty"` // digests of git's remote addresses
	Commit      string   `json:"commit,omitempty"`
	OriginStamp string   `json:"originStamp,omitempty"` // of the files that Remotes and Commit come from
}

// describe reads a root's contents. It asks git only if the repository has changed since known was read.
func describe(view *workspace.View, known contents) contents {
	now := known
	now.Files, now.OriginStamp = sampleFiles(view.Root), view.OriginStamp()
	if now.OriginStamp == known.OriginStamp {
		return now
	}
	origin := view.Origin(context.Background())
	now.Commit, now.Remotes = origin.Commit, nil
	for _, address := range origin.Remotes {
		now.Remotes = append(now.Remotes, digest(address))
	}
	return now
}

func sampleFiles(root string) (digests []string) {
	entries, _ := os.ReadDir(root) // A folder that cannot be read resembles no other.
	for _, entry := range entries[:min(len(entries), sampledFiles)] {
		info, err := entry.Info()
		if err != nil || entry.Name() == ".git" {
			continue
		}
		size := info.Size()
		if info.IsDir() {
			size = 0 // It depends on the file system.
		}
		digests = append(digests, digest(fmt.Sprintln(entry.Name(), size, info.ModTime().UnixMicro())))
	}
	return digests
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}

func (c contents) equal(other contents) bool {
	return c.OriginStamp == other.OriginStamp && slices.Equal(c.Files, other.Files)
}

// hasFiles reports whether most of the files are among a root's sampled files, unchanged.
func (c contents) hasFiles(sampled []string) bool {
	return 2*countShared(c.Files, sampled) > len(c.Files)
}

// hasRepository reports whether a root is a checkout of the same repository.
func (c contents) hasRepository(view *workspace.View) bool {
	now := describe(view, contents{})
	return countShared(c.Remotes, now.Remotes) > 0 || now.Commit != "" && view.HasCommit(context.Background(), c.Commit)
}

func countShared(a, b []string) (count int) {
	for _, each := range a {
		if slices.Contains(b, each) {
			count++
		}
	}
	return count
}
