package folders

import "golang.org/x/sys/unix"

// isLocal is true for file systems that stamp and report every change. A network share or a virtual
// machine's mount may miss those made on its other side.
func isLocal(system *unix.Statfs_t) bool {
	const zfs = 0x2fc12fc1
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}
