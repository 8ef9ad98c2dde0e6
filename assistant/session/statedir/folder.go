package statedir

import (
	"path/filepath"

	"github.com/djherbis/times"
)

// folderID stays the same when a folder is renamed within its file system. It has no device
// number, because that changes on a remount.
type folderID struct {
	Inode   uint64 `json:"inode"`
	Born    int64  `json:"born,omitzero"`    // 0 if the file system does not say
	GitBorn int64  `json:"gitBorn,omitzero"` // shows that the folder was emptied and another repository was put in it
}

// identify returns the zero ID if there is no folder at root.
func identify(root string) folderID {
	inode, err := inodeOf(root)
	if err != nil {
		return folderID{}
	}
	return folderID{Inode: inode, Born: birthTime(root), GitBorn: birthTime(filepath.Join(root, ".git"))}
}

func (id folderID) exists() bool { return id != folderID{} }

func birthTime(path string) int64 {
	spec, err := times.Stat(path)
	if err != nil || !spec.HasBirthTime() {
		return 0
	}
	return max(spec.BirthTime().UnixNano(), 0)
}

// matches reports whether two IDs are of one folder, which may have gained or lost a repository.
func (id folderID) matches(other folderID) bool {
	return id.Inode == other.Inode && id.Born == other.Born && (id.GitBorn == other.GitBorn || id.GitBorn == 0 || other.GitBorn == 0)
}

// unique reports whether no other folder can have the ID. An inode alone is used again once its folder is deleted.
func (id folderID) unique() bool { return id.Born != 0 }
