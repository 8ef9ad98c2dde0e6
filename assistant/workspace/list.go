package workspace

import (
	"cmp"
	"slices"

	"aiserve/assistant/workspace/folders"
)

// Entry is one item of a folder.
type Entry struct {
	folders.Item
	Withheld error          // why it must not be read
	Stamp    *folders.Stamp // nil unless stamps were asked for
}

// Readable reports whether an entry is a file or a folder that may be read. A link is neither,
// and nor is a junction, which Windows reports as irregular. So no walk leaves the workspace.
func (e Entry) Readable() bool { return e.Withheld == nil && (e.IsDir() || e.Type.IsRegular()) }

// List returns the readable entries of dir, in order.
func (v *View) List(dir string) ([]Entry, error) {
	dir, err := v.Resolve(dir, true)
	if err != nil {
		return nil, err
	}
	entries, err := v.Entries(dir)
	return slices.DeleteFunc(entries, func(entry Entry) bool { return !entry.Readable() }), err
}

// Entries returns all that a folder holds, in order. dir must have been resolved, or be an entry itself.
func (v *View) Entries(dir string) ([]Entry, error) {
	listing, err := v.Folders.List(dir)
	return v.judge(listing, err == nil), Cause(err)
}

// EntriesWithStamps is Entries for a caller that wants the stamp of each, which is quicker to get all at once.
func (v *View) EntriesWithStamps(dir string) ([]Entry, error) {
	return v.stamped(dir, v.Folders.Stamps)
}

// EntriesWithWatchedStamps is EntriesWithStamps for a caller that can bear to miss a rare write, as Cache.WatchedStamps does.
func (v *View) EntriesWithWatchedStamps(dir string) ([]Entry, error) {
	return v.stamped(dir, v.Folders.WatchedStamps)
}

func (v *View) stamped(dir string, stampsOf func(*folders.Listing) ([]folders.Stamp, error)) ([]Entry, error) {
	listing, listErr := v.Folders.List(dir)
	stamps, err := stampsOf(listing)
	if err != nil {
		return nil, Cause(cmp.Or(listErr, err))
	}
	entries := v.judge(listing, listErr == nil)
	for i := range entries {
		entries[i].Stamp = &stamps[i]
	}
	return slices.DeleteFunc(entries, func(entry Entry) bool { return *entry.Stamp == folders.Stamp{} }), Cause(listErr)
}

// Judge applies the privacy rules to one item of a complete listing.
func (v *View) Judge(listing *folders.Listing, item folders.Item) Entry {
	return Entry{Item: item, Withheld: v.rulesFor(listing, true).withheld(item.Path, item.IsDir())}
}

func (v *View) judge(listing *folders.Listing, complete bool) []Entry {
	rules := v.rulesFor(listing, complete)
	entries := make([]Entry, len(listing.Items))
	for i, item := range listing.Items {
		entries[i].Item = item
	}
	for _, match := range matchesIn(listing, rules) {
		if entry := &entries[match.index]; match.confidential || !rules.repository.tracks(entry.Path, entry.IsDir()) {
			entry.Withheld = match.reason
		}
	}
	return entries
}

// rulesFor is rulesIn, but looks for no file of rules that the listing does not have.
func (v *View) rulesFor(listing *folders.Listing, complete bool) *folderRules {
	if known, ok := v.rules.Load(listing.Dir); ok {
		return known.(*folderRules)
	}
	return v.rulesOf(listing.Dir, !complete || slices.ContainsFunc(listing.Items, func(item folders.Item) bool { return bringsRules(item.Name()) }))
}

// ruleMatch is an item of a listing that a rule covers.
type ruleMatch struct {
	index        int
	reason       error
	confidential bool // it is withheld even if git tracks it
}

// knownMatches stays with a listing, since matching the patterns is most of a walk's work.
type knownMatches struct {
	rules   rulesKey
	matches []ruleMatch
}

func matchesIn(listing *folders.Listing, rules *folderRules) (matches []ruleMatch) {
	key := rules.key()
	if known, ok := listing.Derived.Load().(knownMatches); ok && known.rules == key {
		return known.matches
	}
	for i, item := range listing.Items {
		if reason := rules.confidential(item.Path, item.IsDir()); reason != nil {
			matches = append(matches, ruleMatch{i, reason, true})
		} else if reason := rules.excluded(item.Path, item.IsDir()); reason != nil {
			matches = append(matches, ruleMatch{i, reason, false})
		}
	}
	listing.Derived.Store(knownMatches{key, matches})
	return matches
}
