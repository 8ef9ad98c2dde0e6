//go:build !linux

package index

// folderWatch exists only on Linux. Other systems report a change some time after it is made.
type folderWatch struct{}

func newFolderWatch(int) *folderWatch { return nil }

func (*folderWatch) add(string)            {}
func (*folderWatch) changes() folderChange { return unwatchable }
func (*folderWatch) close()                {}
