package gather

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/locate"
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

var lastMention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^.*` + beforeMention + `(@.{0,200})$`) })

// UnfinishedMention returns the last "@" of text's last line with all that follows it, or "". A name may hold spaces.
func UnfinishedMention(text string) string {
	if match := lastMention().FindStringSubmatch(text[strings.LastIndexByte(text, '\n')+1:]); match != nil {
		return match[1]
	}
	return ""
}

// ExactFirst moves the completion that has been typed out to the front, so that Enter does not change it.
func ExactFirst(completions []Completion, word string) []Completion {
	if i := slices.IndexFunc(completions, func(each Completion) bool { return each.Text == word }); i > 0 {
		return slices.Concat(completions[i:i+1], completions[:i], completions[i+1:])
	}
	return completions
}

// offers collects completions, by how well they match.
type offers struct {
	typed string // in lower case
	tiers [3][]Completion
	seen  map[string]bool
}

// CompleteMention lists the mentions that match typed, which is what follows the "@".
func CompleteMention(files *index.Snapshot, typed string) []Completion {
	o := offers{typed: strings.ToLower(strings.ReplaceAll(typed, `"`, "")), seen: map[string]bool{}}
	o.add(diffMention, "", "keyword", "uncommitted changes")
	o.add(workspace.Staged, "", "keyword", "staged changes")
	o.add(diagnosticsMention, "", "keyword", "reported problems")
	for _, source := range symbolSources(files, typed) {
		for symbol := range source.All() {
			if symbol.Kind == extractors.Function || symbol.Kind == extractors.Type || symbol.Parent == nil && symbol.Kind == extractors.Variable {
				o.add(strings.TrimPrefix(symbol.Holder()+"."+symbol.Name, "."), symbol.Name, "symbol", source.Path)
				if symbol.Name == typed { // A method's name alone is a mention too.
					o.add(typed, typed, "symbol", source.Path)
				}
			}
		}
	}
	o.addPaths(files, typed)
	all := ExactFirst(slices.Concat(o.tiers[:]...), "@"+typed)
	return all[:min(len(all), maxCompletions)]
}

func (o *offers) addPaths(files *index.Snapshot, typed string) {
	offer := func(name, kind string) {
		// A file may have become private after it was listed.
		if last := path.Base(name); o.tierOf(name, last) >= 0 && files.Withheld(strings.TrimSuffix(name, "/"), kind == "folder") == nil {
			o.add(name, last, kind, "")
			if last == typed && kind == "file" && len(files.WithSuffix(last)) == 1 { // A unique name needs no folders.
				o.add(last, last, kind, name)
			}
		}
	}
	previous := ""
	for _, file := range files.Files() {
		if !strings.Contains(strings.ToLower(file.Path), o.typed) {
			continue
		}
		for end := strings.LastIndexByte(file.Path, '/'); end >= 0 && !strings.HasPrefix(previous, file.Path[:end+1]); end = strings.LastIndexByte(file.Path[:end], '/') {
			offer(file.Path[:end+1], "folder")
		}
		previous = file.Path
		offer(file.Path, "file")
	}
}

// tierOf is -1 for a name that does not match, or for which there is no room. last is its last part.
func (o *offers) tierOf(name, last string) (tier int) {
	name = strings.ToLower(name)
	switch rest, starts := strings.CutPrefix(name, o.typed); {
	case starts && !strings.Contains(strings.TrimSuffix(rest, "/"), "/"):
	case o.typed == "" || !strings.Contains(name, o.typed):
		return -1
	case strings.HasPrefix(strings.ToLower(last), o.typed):
		tier = 1
	case strings.Contains(o.typed, " ") && !strings.HasPrefix(name, o.typed):
		return -1 // The mention has ended, and the question goes on.
	default:
		tier = 2
	}
	if len(o.tiers[tier]) >= maxCompletions && name != o.typed {
		return -1
	}
	return tier
}

func (o *offers) add(name, last, kind, detail string) {
	if tier := o.tierOf(name, last); tier >= 0 && !o.seen[name] {
		if o.seen[name] = true; strings.ContainsAny(name, " \t") {
			name = `"` + name + `"`
		}
		o.tiers[tier] = append(o.tiers[tier], Completion{"@" + name, kind, detail})
	}
}

// symbolSources picks the files whose symbols are offered: the open ones, those that declare
// the whole words typed so far, and in a small workspace all of them.
func symbolSources(files *index.Snapshot, typed string) (sources []*index.Source) {
	if typed == "" || strings.ContainsAny(typed, "/ ") {
		return nil
	}
	names := files.OpenFiles()
	_, matches := files.Search(index.Parts(typed), maxCompletionFiles)
	for _, match := range append(files.Declarers(typed[strings.LastIndexByte(typed, '.')+1:], locate.FilesPerName), matches...) {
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
