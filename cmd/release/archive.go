package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// date stands for every file's time, so that the same files always make the same archive.
var date = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// archive packs a folder's files in the target's usual format, and adds that format's extension to name.
func (t target) archive(name, folder string) error {
	extension, pack := ".tar.gz", packTar
	if t.os == "windows" {
		extension, pack = ".zip", packZip
	}
	file, err := os.Create(name + extension)
	if err != nil {
		return err
	}
	return errors.Join(pack(file, folder), file.Close())
}

func packTar(w io.Writer, folder string) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	err := copyFiles(folder, func(name string, size int) (io.Writer, error) {
		header := tar.Header{Name: name, Size: int64(size), Mode: 0o644, ModTime: date}
		if name == "aiserve" {
			header.Mode = 0o755
		}
		return archive, archive.WriteHeader(&header)
	})
	return errors.Join(err, archive.Close(), compressed.Close())
}

func packZip(w io.Writer, folder string) error {
	archive := zip.NewWriter(w)
	err := copyFiles(folder, func(name string, _ int) (io.Writer, error) {
		return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: date})
	})
	return errors.Join(err, archive.Close())
}

// copyFiles writes each of a folder's files to the entry that create makes for it.
func copyFiles(folder string, create func(name string, size int) (io.Writer, error)) error {
	files := os.DirFS(folder)
	return fs.WalkDir(files, ".", func(name string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		entry, err := create(name, len(data))
		if err == nil {
			_, err = entry.Write(data)
		}
		return err
	})
}
