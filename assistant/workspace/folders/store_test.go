package folders

import (
	"os"
	"path/filepath"
	"testing"
)

func FuzzAStoreGivesNoListingForAnotherStamp(f *testing.F) {
	seed, stamp := &store{file: filepath.Join(f.TempDir(), "folders")}, Stamp{Inode: 7, Changed: 1}
	seed.save(map[string]knownFolder{"a": {Listing: &Listing{Items: []Item{{Path: "a/b"}}}, stamp: stamp, local: true}})
	content, _ := os.ReadFile(seed.file)
	f.Add(content)
	f.Fuzz(func(t *testing.T, content []byte) {
		file := filepath.Join(t.TempDir(), "folders")
		ok(t, os.WriteFile(file, content, 0o600))
		(&store{file: file}).take("a", stamp)
		if listing := (&store{file: file}).take("a", Stamp{Inode: 0x1234567890abcdef, Changed: 0x0fedcba987654321}); listing != nil {
			t.Errorf("got %v", listing.Items)
		}
	})
}
