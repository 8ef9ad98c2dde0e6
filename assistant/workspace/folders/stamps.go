package folders

import (
	"io/fs"
	"slices"
	"time"
)

// Stamp is what the file system says of a file. While it stays the same, so does the file.
// The zero Stamp is that of a file that has gone.
type Stamp struct {
	Mode              fs.FileMode
	Linked            bool // the file has other hard links
	Size              int64
	Modified, Changed int64 // in nanoseconds; only the system can set Changed
	Inode             uint64
}

// IsRegular reports whether the stamp is that of a regular file.
func (s Stamp) IsRegular() bool { return s != Stamp{} && s.Mode.IsRegular() }

// SettledBefore reports whether any write after a moment must give the file another stamp.
// Clocks of file systems tick coarsely, so a write within the same tick would not.
func (s Stamp) SettledBefore(moment int64) bool {
	tick := 20 * time.Millisecond
	if s.Changed%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	return s.Changed+int64(tick) < moment
}

// knownStamps is the stamps of a listing's items, at one version of a watched folder.
type knownStamps struct {
	version Version
	stamps  []Stamp
}

// Stamps examines each item of a listing. The caller must not change the result.
func (c *Cache) Stamps(listing *Listing) ([]Stamp, error) {
	version := c.watch.add(listing.Dir).contents
	stamps, err := statItems(c.abs(listing.Dir), listing.Items)
	if version != 0 && err == nil {
		listing.stamps.Store(&knownStamps{version, stamps})
	}
	return stamps, err
}

// WatchedStamps is Stamps, but examines no file again unless a watch had reported a write in the folder when
// it was listed. Until the next call of Stamps, it misses a write to mapped memory, or through a new hard link.
func (c *Cache) WatchedStamps(listing *Listing) ([]Stamp, error) {
	known := listing.stamps.Load()
	if known == nil || known.version != c.watch.add(listing.Dir).contents {
		return c.Stamps(listing)
	}
	// The folder's watch does not report what happens inside a subfolder, or through another link.
	unreported := func(stamp Stamp) bool { return stamp.Mode.IsDir() || stamp.Linked || stamp == Stamp{} }
	if !slices.ContainsFunc(known.stamps, unreported) {
		return known.stamps, nil
	}
	stamps := slices.Clone(known.stamps)
	for i, stamp := range stamps {
		if unreported(stamp) {
			stamps[i] = StampOf(c.abs(listing.Items[i].Path))
		}
	}
	return stamps, nil
}
