package tool

import (
	"path"
	"strings"

	"aiserve/assistant/code/resolve"
	"aiserve/assistant/support/textutil"
)

// examplesCaveat names the Go examples that are named after a declaration, or is "". Once it
// has another name, go test fails on them.
func (e Env) examplesCaveat(target resolve.Declaration) string {
	if path.Ext(target.Source.Path) != ".go" {
		return ""
	}
	named := "Example" + strings.ReplaceAll(target.Title(), ".", "_")
	var examples []string
	for _, file := range e.Files.Folder(path.Dir(target.Source.Path)) {
		if !strings.HasSuffix(file.Path, "_test.go") {
			continue
		}
		source := e.Files.Source(file.Path)
		if source == nil {
			continue
		}
		for _, symbol := range source.Symbols {
			if symbol.Name == named || strings.HasPrefix(symbol.Name, named+"_") {
				examples = append(examples, symbol.Name+" in "+file.Path)
			}
		}
	}
	if len(examples) == 0 {
		return ""
	}
	return "go test fails until you rename " + textutil.SomeOf(examples) + " too."
}
