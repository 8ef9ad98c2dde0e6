package statedir

import (
	"os"
	"syscall"
)

// inodeOf returns the file index, which is what Windows has for an inode.
func inodeOf(path string) (uint64, error) {
	folder, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = folder.Close() }()
	var info syscall.ByHandleFileInformation
	err = syscall.GetFileInformationByHandle(syscall.Handle(folder.Fd()), &info)
	return uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow), err
}
