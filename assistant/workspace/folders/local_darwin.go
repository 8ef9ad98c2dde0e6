package folders

import "golang.org/x/sys/unix"

func isLocal(system *unix.Statfs_t) bool {
	return unix.ByteSliceToString(system.Fstypename[:]) == "apfs"
}
