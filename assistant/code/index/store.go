package index

import (
	"bufio"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"aiserve/extractors"
)

// The stored index only spares a sweep its scans, so any fault in it just means scanning again.
// It is storeHeader, a record for each file by path, and a checksum. A record is the stamp and
// the lengths of the path and the words, then those two.
const (
	storeHeader = "aiserve index 1\n" // the number changes with what a scan keeps
	recordStart = 24
)

const (
	// worthStoring is how many bytes must have been scanned before the index is written again.
	worthStoring = 4 << 20
	// storeLife is how long the index of a workspace that is not opened stays on disk.
	storeLife = 30 * 24 * time.Hour
)

// load returns the stored files, or none.
func load(path string) (files []*File) {
	stored, _ := os.ReadFile(path)
	end, sum := max(len(stored)-crc32.Size, 0), crc32.NewIEEE()
	_, _ = sum.Write(stored[:end])
	rest, ours := bytes.CutPrefix(stored[:end], []byte(storeHeader))
	if !ours || !bytes.Equal(sum.Sum(nil), stored[end:]) {
		return nil
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // it is in use
	for len(rest) >= recordStart {
		name := recordStart + int(little.Uint32(rest[16:]))
		words := name + int(little.Uint32(rest[20:]))
		if words > len(rest) {
			return nil
		}
		file := &File{Path: string(rest[recordStart:name]), words: rest[name:words], stamp: stamp{int64(little.Uint64(rest)), int64(little.Uint64(rest[8:]))}}
		file.Language = extractors.ForPath(file.Path)
		files, rest = append(files, file), rest[words:]
	}
	return files
}

// store writes in place: a reader or another writer that comes between sees a wrong checksum.
func store(path string, files []*File) {
	removeUnused(path)
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	target, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return
	}
	sum := crc32.NewIEEE()
	out := bufio.NewWriterSize(io.MultiWriter(target, sum), 256<<10) // it keeps its first error for Flush
	_, _ = out.WriteString(storeHeader)
	for _, file := range files {
		record := little.AppendUint64(little.AppendUint64(out.AvailableBuffer(), uint64(file.stamp.size)), uint64(file.stamp.modified))
		record = little.AppendUint32(little.AppendUint32(record, uint32(len(file.Path))), uint32(len(file.words)))
		_, _ = out.Write(append(append(record, file.Path...), file.words...))
	}
	if err = out.Flush(); err == nil {
		_, err = target.Write(sum.Sum(nil))
	}
	if errors.Join(err, target.Close()) != nil {
		_ = os.Remove(path) // on a full disk, the history needs the room
	}
}

// removeUnused deletes the old indexes in the folders beside path's.
func removeUnused(path string) {
	above := filepath.Dir(filepath.Dir(path))
	others, _ := fs.Glob(os.DirFS(above), "*/"+filepath.Base(path))
	for _, other := range others {
		if info, err := os.Stat(filepath.Join(above, other)); err == nil && time.Since(info.ModTime()) > storeLife {
			_ = os.Remove(filepath.Join(above, other)) // another window may have
		}
	}
}
