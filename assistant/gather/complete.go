package gather

import (
	"path"
	"slices"
	"strings"

	"aiserve/assistant/index"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// Completion is one way to finish what the user is typing.
type Completion struct {
	Text   string `json:"text"`
	Kind   string `json:"kind"` // command, keyword, file, folder or symbol
	Detail string `json:"detail,omitempty"`
}

const (
	maxCompletions     = 50
	maxCompletionFiles = 16 // parsed for their symbols
)

// CompleteMention lists the mentions that match typed, which is what follows the "@".
func CompleteMention(files *index.Snapshot, typed string) []Completion {
	lower := strings.ToLower(strings.TrimPrefix(typed, `"`))
	var tiers [3][]Completion // by how well they match
	seen := map[string]bool{}
	offer := func(name, last, kind, detail string) {
		tier := slices.Index([]bool{
			strings.HasPrefix(strings.ToLower(name), lower) && !strings.Contains(strings.TrimSuffix(name[min(len(lower), len(name)):], "/"), "/"),
			lower != "" && strings.HasPrefix(strings.ToLower(last), lower),
			lower != "" && strings.Contains(strings.ToLower(name), lower),
		}, true)
		if tier >= 0 && !seen[name] && len(tiers[tier]) < maxCompletions {
			if seen[name] = true; strings.ContainsAny(name, " \t") {
				name = `"` + name + `"`
			}
			tiers[tier] = append(tiers[tier], Completion{"@" + name, kind, detail})
		}
	}
	offer(diffMention, "", "keyword", "uncommitted changes")
	offer(workspace.Staged, "", "keyword", "staged changes")
	offer(diagnosticsMention, "", "keyword", "reported problems")
	for _, source := range symbolSources(files, typed) {
		for symbol := range source.All() {
			if symbol.Kind == extractors.Function || symbol.Kind == extractors.Type || symbol.Parent == nil && symbol.Kind == extractors.Variable {
				offer(strings.TrimPrefix(symbol.Holder()+"."+symbol.Name, "."), symbol.Name, "symbol", source.Path)
			}
		}
	}
	for _, file := range files.Files() {
		if !strings.Contains(strings.ToLower(file.Path), lower) || files.Withheld(file.Path, false) != nil {
			continue
		}
		for dir := path.Dir(file.Path); dir != "." && !seen[dir+"/"]; dir = path.Dir(dir) {
			offer(dir+"/", path.Base(dir), "folder", "")
		}
		offer(file.Path, path.Base(file.Path), "file", "")
	}
	all := slices.Concat(tiers[:]...)
	return all[:min(len(all), maxCompletions)]
}

// symbolSources picks the files whose symbols are offered: the open ones, those that declare
// the whole words typed so far, and in a small workspace all of them.
func symbolSources(files *index.Snapshot, typed string) (sources []*index.Source) {
	if typed == "" || strings.Contains(typed, "/") {
		return nil
	}
	names := files.OpenFiles()
	_, matches := index.Rank(files.Files(), index.Parts(typed))
	for _, match := range matches[:min(len(matches), maxCompletionFiles)] {
		names = append(names, match.Path)
	}
	if all := files.Files(); len(all) <= 16*maxCompletionFiles {
		for _, file := range all {
			if file.Language != nil && file.IsText() {
				names = append(names, file.Path)
			}
		}
	}
	for _, name := range names {
		if source := files.Source(name); source != nil && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources
}
