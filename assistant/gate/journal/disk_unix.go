//go:build unix

package journal

import (
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// copyIdentity gives draft the owner and the extended attributes of old, which include its access
// control list. It returns errIdentity if it cannot, or if old has other hard links.
func copyIdentity(draft, old *os.File) error {
	var wanted, has unix.Stat_t
	from, to := int(old.Fd()), int(draft.Fd())
	if unix.Fstat(from, &wanted) != nil || unix.Fstat(to, &has) != nil || wanted.Nlink > 1 {
		return errIdentity
	}
	if (wanted.Uid != has.Uid || wanted.Gid != has.Gid) && draft.Chown(int(wanted.Uid), int(wanted.Gid)) != nil {
		return errIdentity
	}
	const maxAttributeBytes = 64 << 10
	size, _ := unix.Flistxattr(from, nil) // Many file systems have no attributes.
	if size <= 0 {
		return nil
	}
	names, value := make([]byte, size), make([]byte, maxAttributeBytes)
	if _, err := unix.Flistxattr(from, names); err != nil {
		return errIdentity
	}
	for name := range strings.SplitSeq(strings.TrimRight(string(names), "\x00"), "\x00") {
		length, err := unix.Fgetxattr(from, name, value)
		if err != nil || unix.Fsetxattr(to, name, value[:length], 0) != nil {
			return errIdentity
		}
	}
	return nil
}

// openFolder is a folder whose entries can be examined without a walk from the root for each.
type openFolder int

func openFolderAt(path string) (openFolder, error) {
	descriptor, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	return openFolder(descriptor), err
}

func (f openFolder) close() { _ = unix.Close(int(f)) }

func (f openFolder) stat(name string) (stamp, error) {
	var info unix.Stat_t
	if err := unix.Fstatat(int(f), name, &info, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stamp{}, err
	}
	mode := fs.FileMode(info.Mode) & fs.ModePerm
	if info.Mode&syscall.S_ISUID != 0 {
		mode |= fs.ModeSetuid
	}
	if info.Mode&syscall.S_ISGID != 0 {
		mode |= fs.ModeSetgid
	}
	if info.Mode&syscall.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	switch info.Mode & syscall.S_IFMT {
	case syscall.S_IFREG:
	case syscall.S_IFDIR:
		mode |= fs.ModeDir
	case syscall.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return stamp{Mode: mode, Size: info.Size, Modified: info.Mtim.Nano(), Changed: info.Ctim.Nano(), Inode: info.Ino}, nil
}
