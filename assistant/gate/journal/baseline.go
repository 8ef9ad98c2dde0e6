package journal

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"aiserve/assistant/workspace"
)

// The names of a baseline's files.
const (
	manifestName = "manifest"
	baseName     = "base"
	packName     = "pack"
	createdStamp = "created"
)

// gitThreshold is the number of files from which asking git is quicker than copying them.
const gitThreshold = 200

// baseline is a manifest with its open pack.
type baseline struct {
	manifest
	pack *os.File
}

func (j Journal) baselineDir() string { return filepath.Join(j.Dir, "baseline") }

// openBaseline opens the baseline in dir. It fails if there is none, or if it is damaged.
func openBaseline(dir string) (b baseline, err error) {
	if b.manifest, err = readManifest(dir); err != nil {
		return baseline{}, err
	}
	b.pack, err = os.OpenFile(filepath.Join(dir, packName), os.O_RDWR, 0)
	return b, err
}

func (b baseline) close() {
	if b.pack != nil {
		_ = b.pack.Close()
	}
}

// usable reports whether a stored baseline can be brought up to date. One that is mostly old copies is started anew.
func (b baseline) usable(ctx context.Context, view *workspace.View) bool {
	const slack = 64 << 20
	info, err := b.pack.Stat()
	return err == nil && info.Size() >= b.Packed && b.Packed <= 2*b.InUse+slack &&
		b.Version == formatVersion && b.Path == view.Root && view.HasCommits(ctx, b.Commits)
}

func newBaseline(dir, root string) (b baseline, err error) {
	b.Version, b.Path = formatVersion, root
	// The old files are removed and not emptied, because a running command may still need them.
	err = cmp.Or(os.RemoveAll(dir), os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, createdStamp), []byte(time.Now().Format(time.RFC3339)), 0o600))
	if err == nil {
		b.pack, err = os.OpenFile(filepath.Join(dir, packName), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	}
	return b, err
}

// updateBaseline makes the stored baseline describe the workspace as it is now. It also links the
// baseline's files into the folder keep, where they outlast later updates.
func (j Journal) updateBaseline(ctx context.Context, view *workspace.View, keep string) (b baseline, err error) {
	dir := j.baselineDir()
	unlock, err := lockFile(ctx, dir+".lock")
	if err != nil {
		return baseline{}, err
	}
	defer unlock()
	if b, err = openBaseline(dir); err != nil || !b.usable(ctx, view) {
		b.close()
		if b, err = newBaseline(dir, view.Root); err != nil {
			return baseline{}, err
		}
	}
	s := scanner{view: view, earlier: b.Tree}
	if b.Tree, err = s.scan(ctx); err == nil && s.differs.Load() {
		if err = b.fill(ctx, view); err == nil {
			err = b.write(dir)
		}
	}
	if err != nil {
		b.close()
		return baseline{}, err
	}
	for _, name := range []string{manifestName, baseName, packName} {
		_ = os.Link(filepath.Join(dir, name), filepath.Join(keep, name)) // Only recovery after a crash needs the links.
	}
	return b, nil
}

// fill finds a place for the content of every file that has none.
func (b *baseline) fill(ctx context.Context, view *workspace.View) error {
	type missing struct {
		path string
		*node
	}
	var wanted []missing
	var ignoredBytes int64
	b.InUse = 0
	b.Tree.Root.visit(".", func(dir string, entry *node) {
		b.InUse += entry.Length
		if entry.Skipped {
			ignoredBytes += entry.Length
		}
		if entry.wantsCopy() && !entry.hasContent() {
			wanted = append(wanted, missing{path.Join(dir, entry.Name), entry})
		}
	})
	if len(wanted) >= gitThreshold {
		// Git is asked after the scan, so a file that changes in between is copied, or has an old stamp.
		commit, blobs := view.CommittedBlobs(ctx)
		wanted = slices.DeleteFunc(wanted, func(file missing) bool {
			// The size differs if git converts the file, as it does with line endings.
			if blob, ok := blobs[file.path]; ok && blob.Size == file.Stamp.Size && file.Stamp.Mode.IsRegular() {
				file.Blob = blob.ID
			}
			return file.Blob != ""
		})
		if commit != "" && !slices.Contains(b.Commits, commit) {
			b.Commits = append(b.Commits, commit)
		}
	}
	// Small files come first, since they are the likeliest to be the user's own work.
	slices.SortFunc(wanted, func(a, b missing) int { return cmp.Compare(a.Stamp.Size, b.Stamp.Size) })
	disk, err := OpenDisk(view.Root, "")
	if err != nil {
		return err
	}
	defer disk.Close()
	const bufferBytes = 1 << 20
	pack := bufio.NewWriterSize(io.NewOffsetWriter(b.pack, b.Packed), bufferBytes)
	for _, file := range wanted {
		if b.InUse+file.Stamp.Size > maxCopiedBytes || ctx.Err() != nil {
			break
		}
		if file.Skipped {
			ignoredBytes += file.Stamp.Size
			if ignoredBytes > maxIgnoredBytes {
				continue
			}
		}
		if content, err := disk.Read(file.path); err == nil { // Otherwise a change to it is reported as not covered.
			file.Packed, file.Offset, file.Length = true, b.Packed, int64(len(content.Data))
			b.Packed, b.InUse = b.Packed+file.Length, b.InUse+file.Length
			_, _ = pack.WriteString(content.Data) // Flush reports the error.
		}
	}
	return cmp.Or(pack.Flush(), b.pack.Sync(), ctx.Err())
}

// contents returns the bytes that files had. It leaves out those of which there is no copy, as when the repository has been removed.
func (b baseline) contents(ctx context.Context, view *workspace.View, files []*node) (map[*node]string, error) {
	var ids []string
	for _, file := range files {
		if file.Blob != "" {
			ids = append(ids, file.Blob)
		}
	}
	blobs := view.ReadBlobs(ctx, ids)
	contents := make(map[*node]string, len(files))
	for _, file := range files {
		if file.Packed {
			data := make([]byte, file.Length)
			if _, err := b.pack.ReadAt(data, file.Offset); err != nil {
				return nil, err
			}
			contents[file] = string(data)
		} else if blob, found := blobs[file.Blob]; found {
			contents[file] = blob
		}
	}
	return contents, nil
}
