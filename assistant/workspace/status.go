package workspace

import (
	"context"
	"slices"
	"strings"
)

// Changes lists the readable files that differ from the last commit: first those that git
// tracks, then new ones. It is quicker than Diff, and does not look into submodules or at
// files that only a filter could compare.
func (v *View) Changes(ctx context.Context) (names []string, err error) {
	r := v.repository()
	if r == nil {
		return nil, errNoRepository
	}
	call, drivers, err := r.call().withoutFilters(ctx)
	if err != nil {
		return nil, err
	}
	status, err := call.run(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty", "--", ".")
	if err != nil {
		return nil, err
	}
	var written []string
	for _, line := range records(status) {
		name, _ := r.nameOf(line[len("XY "):])
		names = append(names, name)
		if strings.HasPrefix(line, " M") && len(drivers) > 0 {
			written = append(written, name)
		}
	}
	filters, err := r.filtersOf(ctx, written, drivers)
	return v.Readable(slices.DeleteFunc(names, func(name string) bool { return filters[name] != "" })), err
}

// untracked lists the files that are new to git. A repository among them ends in a slash.
func (r *repository) untracked(ctx context.Context) ([]string, error) {
	listing, err := r.call().run(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if len(listing) >= maxGitOutput {
		return nil, errTooManyChanges
	}
	names := records(listing)
	for i := range names {
		names[i] = r.prefix + names[i]
	}
	return names, err
}

// submodules reads the index and not .gitmodules, which need not name them all.
func (r *repository) submodules(ctx context.Context) (names []string, err error) {
	call := r.call()
	call.limit = maxIndexListing
	listing, err := call.run(ctx, "ls-files", "-z", "--stage")
	for entry := range strings.SplitSeq(listing, "\x00") {
		if strings.HasPrefix(entry, submoduleMode) {
			_, name, _ := strings.Cut(entry, "\t")
			names = append(names, r.prefix+name)
		}
	}
	return slices.Compact(names), err // one in conflict is listed for each side
}
