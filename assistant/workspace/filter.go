package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// lfsFilter is Git LFS, whose work can be checked without running it.
const lfsFilter = "lfs"

// maxHashedBytes bounds the time spent on one file that is stored in LFS.
const maxHashedBytes = 256 << 20

// setFilteredAside deals with the files on disk that git stores through a filter. No filter is
// run, since a repository's config can name any program, even for the user's own git-lfs to run.
// So such a file differs from its blob even if it was only touched, and its text may be what the
// filter is there to encrypt.
func (v *View) setFilteredAside(ctx context.Context, diff *Diff, r *repository, drivers []string) error {
	var names []string
	for _, file := range diff.Files {
		if file.opaque == nil && !file.Gone {
			names = append(names, file.Path)
		}
	}
	filters, err := r.filtersOf(ctx, names, drivers)
	if err != nil {
		return err
	}
	var kept []FileDiff
	for _, file := range diff.Files {
		filter := filters[file.Path]
		if filter != "" {
			file.opaque = fmt.Errorf("git stores it through the filter %q", filter)
		}
		if filter == "" || !file.unhashed || file.Added || file.Path != file.OldPath || file.Mode != file.OldMode {
			kept = append(kept, file)
			continue
		}
		switch same, known := v.matchesLFSPointer(ctx, file); {
		case !known:
			diff.Unchecked = append(diff.Unchecked, file.Path)
		case !same:
			kept = append(kept, file)
		}
	}
	diff.Files = kept
	return nil
}

// filtersOf returns the filter of each file that has one. An attribute that names no configured
// driver has no effect, but a file from LFS may have been fetched where git-lfs is set up.
func (r *repository) filtersOf(ctx context.Context, names, drivers []string) (map[string]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	var input strings.Builder
	for _, name := range names {
		input.WriteString(strings.TrimPrefix(name, r.prefix) + "\x00")
	}
	call := r.call()
	call.stdin, call.limit = input.String(), maxIndexListing
	listing, err := call.run(ctx, "check-attr", "-z", "--stdin", "filter")
	filters := map[string]string{}
	for fields := records(listing); len(fields) >= 3; fields = fields[3:] {
		if name, filter := fields[0], fields[2]; filter == lfsFilter || slices.Contains(drivers, filter) {
			filters[r.prefix+name] = filter
		}
	}
	return filters, err
}

// matchesLFSPointer compares a file on disk with the size and hash in its blob. The answer is
// not known if the blob is no LFS pointer, or the file cannot be hashed.
func (v *View) matchesLFSPointer(ctx context.Context, file FileDiff) (same, known bool) {
	pointer, err := file.blob(ctx, file.before)
	if err != nil || !strings.HasPrefix(pointer, "version https://git-lfs.") || strings.Contains(pointer, "\next-") {
		return false, false
	}
	size, err := regularSize(v.Abs(file.Path))
	if err != nil {
		return false, false
	}
	if !strings.Contains(pointer, fmt.Sprintf("\nsize %d\n", size)) {
		return false, true
	}
	if size > maxHashedBytes {
		return false, false
	}
	content, err := os.Open(v.Abs(file.Path))
	if err != nil {
		return false, false
	}
	defer func() { _ = content.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, content)
	return strings.Contains(pointer, fmt.Sprintf("\noid sha256:%x\n", hash.Sum(nil))), err == nil
}
