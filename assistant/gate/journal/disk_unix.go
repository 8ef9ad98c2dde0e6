//go:build unix

package journal

import (
	"os"
	"strings"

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
