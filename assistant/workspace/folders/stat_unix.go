//go:build linux || darwin

package folders

import (
	"io/fs"
	"sync"

	"golang.org/x/sys/unix"
)

// StampOf examines the file at an absolute path. It does not follow a link there.
func StampOf(path string) Stamp { return statAt(unix.AT_FDCWD, path) }

// statItems examines items through their open folder, which spares a walk from the root for each.
func statItems(dir string, items []Item) ([]Stamp, error) {
	folder, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	stamps := make([]Stamp, len(items))
	for i, item := range items {
		stamps[i] = statAt(folder, item.Name())
	}
	_ = unix.Close(folder)
	return stamps, nil
}

func statAt(folder int, name string) Stamp {
	var info unix.Stat_t
	err := unix.Fstatat(folder, name, &info, unix.AT_SYMLINK_NOFOLLOW)
	for err == unix.EINTR {
		err = unix.Fstatat(folder, name, &info, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return Stamp{}
	}
	return stampFrom(&info)
}

// localDevices says of each device that has been met whether its file system is a local one.
var localDevices sync.Map

// statFolder also reports whether the folder lies on a local disk.
func statFolder(path string) (stamp Stamp, local bool, err error) {
	var info unix.Stat_t
	err = unix.Stat(path, &info)
	for err == unix.EINTR {
		err = unix.Stat(path, &info)
	}
	if err != nil {
		return Stamp{}, false, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	known, found := localDevices.Load(info.Dev)
	if !found {
		var system unix.Statfs_t
		known = unix.Statfs(path, &system) == nil && isLocal(&system)
		localDevices.Store(info.Dev, known)
	}
	return stampFrom(&info), known.(bool), nil
}

func stampFrom(info *unix.Stat_t) Stamp {
	mode := fs.FileMode(info.Mode) & fs.ModePerm
	if info.Mode&unix.S_ISUID != 0 {
		mode |= fs.ModeSetuid
	}
	if info.Mode&unix.S_ISGID != 0 {
		mode |= fs.ModeSetgid
	}
	if info.Mode&unix.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return Stamp{
		Mode: mode, Linked: !mode.IsDir() && info.Nlink > 1, Size: info.Size,
		Modified: info.Mtim.Nano(), Changed: info.Ctim.Nano(), Inode: info.Ino,
	}
}
