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

// The stored index only saves a sweep from scanning, so any fault in it just means scanning again.
// The file holds storeHeader, a record for each file in order of path, and a checksum. A record holds
// the stamp, the length of the path, the length of the filter, the path and the filter.
const (
	storeHeader      = "aiserve index 5\n" // raise the number whenever scan gives other filters
	recordHeaderSize = 32
)

const (
	// storeThreshold is how many bytes must have been scanned before the index is written again.
	storeThreshold = 4 << 20
	// storeTTL is how long the index of a workspace that is not opened stays on disk.
	storeTTL = 30 * 24 * time.Hour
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
	_ = os.Chtimes(path, time.Time{}, time.Now()) // so that removeUnused keeps it
	for len(rest) >= recordHeaderSize {
		name := recordHeaderSize + int(byteOrder.Uint32(rest[24:]))
		words := name + int(byteOrder.Uint32(rest[28:]))
		if words > len(rest) {
			return nil
		}
		file := &File{Path: string(rest[recordHeaderSize:name]), words: rest[name:words]}
		file.stamp = stamp{int64(byteOrder.Uint64(rest)), int64(byteOrder.Uint64(rest[8:])), int64(byteOrder.Uint64(rest[16:]))}
		file.Language = extractors.ForPath(file.Path)
		files, rest = append(files, file), rest[words:]
	}
	return files
}

// store writes the file in place. If another process reads or writes it meanwhile, the checksum fails.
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
		record := out.AvailableBuffer()
		for _, number := range [...]int64{file.stamp.size, file.stamp.modified, file.stamp.changed} {
			record = byteOrder.AppendUint64(record, uint64(number))
		}
		record = byteOrder.AppendUint32(byteOrder.AppendUint32(record, uint32(len(file.Path))), uint32(len(file.words)))
		_, _ = out.Write(append(append(record, file.Path...), file.words...))
	}
	if err = out.Flush(); err == nil {
		_, err = target.Write(sum.Sum(nil))
	}
	if errors.Join(err, target.Close()) != nil {
		_ = os.Remove(path) // on a full disk, the history needs the room
	}
}

// removeUnused deletes the indexes of other workspaces that have not been used for a long time.
func removeUnused(path string) {
	above := filepath.Dir(filepath.Dir(path))
	others, _ := fs.Glob(os.DirFS(above), "*/"+filepath.Base(path))
	for _, other := range others {
		if info, err := os.Stat(filepath.Join(above, other)); err == nil && time.Since(info.ModTime()) > storeTTL {
			_ = os.Remove(filepath.Join(above, other)) // another process may have removed it
		}
	}
}
