package gather

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"aiserve/assistant/code/locate"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/extractors"
)

// qualifiedPattern matches a name such as httpx.Client or serde_json::Value that is no part of a path, an address or a mention.
var qualifiedPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\w@/.:\\-])([A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w+)+)`)
})

// addLibraryNames adds the declarations in libraries that the question's prose names.
func (g *gatherer) addLibraryNames() {
	const maxNames = 3
	if g.files.Libraries() == nil {
		return
	}
	var names []string
	for _, match := range qualifiedPattern().FindAllStringSubmatch(withoutBlocks(g.Question), maxAtWords) {
		if name := match[1]; !slices.Contains(names, name) && extractors.ForPath(name) == nil && !g.files.IsFile(name) {
			names = append(names, name)
		}
	}
	for _, name := range names[:min(len(names), maxNames)] {
		found := resolve.InDependencies(g.files, name)
		g.addFromLibrary(found[:min(len(found), maxNames)])
	}
	found := g.namedBesideTheirLibrary()
	g.addFromLibrary(found[:min(len(found), maxNames)])
}

// namedBesideTheirLibrary finds a name that the question writes apart from its library, as in "freeze_time of freezegun".
func (g *gatherer) namedBesideTheirLibrary() (found []resolve.Declaration) {
	prose := withoutBlocks(g.Question)
	words := strings.FieldsFunc(strings.ToLower(prose), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' })
	for _, name := range locate.CodeNames(prose) {
		found = append(found, resolve.InNamedDependency(g.files, name, words)...)
	}
	return found
}

func (g *gatherer) addFromLibrary(declarations []resolve.Declaration) {
	const reason = "named in the question"
	for _, declaration := range declarations {
		reference := resolve.Reference{Declaration: declaration}
		g.introduce(reference, reason, shortBody)
		if declaration.Kind != extractors.Type || !g.show(reference, slice.Interface, reason, g.share(25)) {
			g.show(reference, slice.Body, reason, g.share(15))
		}
	}
}

// withoutBlocks drops pasted code, which is full of names that the question is not about.
func withoutBlocks(question string) string {
	return codePattern().ReplaceAllStringFunc(question, func(code string) string {
		if strings.HasPrefix(code, "```") {
			return " "
		}
		return code
	})
}
