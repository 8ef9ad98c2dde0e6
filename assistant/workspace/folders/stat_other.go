//go:build !linux && !darwin

package folders

import (
	"io/fs"
	"os"
	"path/filepath"
)

// StampOf examines the file at an absolute path. It does not follow a link there.
func StampOf(path string) Stamp {
	info, err := os.Lstat(path)
	if err != nil {
		return Stamp{}
	}
	return stampFrom(info)
}

func statItems(dir string, items []Item) ([]Stamp, error) {
	stamps := make([]Stamp, len(items))
	for i, item := range items {
		stamps[i] = StampOf(filepath.Join(dir, item.Name()))
	}
	return stamps, nil
}

// statFolder calls no folder local, since here any program can set back all the times in a stamp.
func statFolder(path string) (stamp Stamp, local bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}, false, err
	}
	return stampFrom(info), false, nil
}

func stampFrom(info fs.FileInfo) Stamp {
	modified := info.ModTime().UnixNano()
	return Stamp{Mode: info.Mode(), Size: info.Size(), Modified: modified, Changed: modified}
}
