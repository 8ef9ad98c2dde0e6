package locate

import (
	"slices"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// Named is a declaration whose name is in the question.
type Named struct {
	Source *index.Source
	Symbol *extractors.Symbol
	AsCode bool // the question writes the name as only code is written
}

// namedIn finds the declarations whose names the question spells, or whose names hold much of its weight.
func (s search) namedIn(source *index.Source) (found []Named) {
	const muchOfTheQuestion = 0.4
	for symbol := range source.All() {
		if symbol.Kind == extractors.Namespace || symbol.Kind == extractors.Extension || symbol.Required() {
			continue
		}
		name := symbol.Name
		asCode := slices.Contains(s.question.names, name)
		spelled := len(name) > 3 && slices.Contains(s.question.capitalised, name)
		if asCode || spelled || s.findWords(name).coverage(s.words) >= muchOfTheQuestion*s.total && s.total > 0 {
			found = append(found, Named{source, symbol, asCode && (symbol.Kind != extractors.Variable || symbol.TopLevel())})
		}
	}
	return found
}
