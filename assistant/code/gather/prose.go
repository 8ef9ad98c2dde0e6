package gather

import (
	"regexp"
	"slices"
	"strings"
	"sync"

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
	const maxNames, reason = 3, "named in the question"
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
		for _, declaration := range found[:min(len(found), maxNames)] {
			reference := resolve.Reference{Declaration: declaration}
			g.introduce(reference, reason, shortBody)
			if declaration.Kind != extractors.Type || !g.show(reference, slice.Interface, reason, g.share(25)) {
				g.show(reference, slice.Body, reason, g.share(15))
			}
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
