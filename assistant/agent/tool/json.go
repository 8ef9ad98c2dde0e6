package tool

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/jsonc"
)

// jsonDialect is a member of the JSON family.
type jsonDialect uint8

const (
	notJSON jsonDialect = iota
	strictJSON
	commentedJSON // allows comments and trailing commas
	jsonLines
)

// jsonNames gives the files of each dialect, in lower case. The first match counts.
var jsonNames = []struct {
	dialect jsonDialect
	pattern string
}{
	{commentedJSON, "**/*.{jsonc,code-workspace,code-snippets,sublime-settings,sublime-project,sublime-keymap,sublime-build}"},
	{commentedJSON, "**/{tsconfig*,*.tsconfig,jsconfig*,*devcontainer,.eslintrc,.babelrc,.oxlintrc,tslint,typedoc,api-extractor,deno,turbo,rush,nx,*cspell}.json"},
	{commentedJSON, "**/{appsettings*,launchsettings,*language-configuration,*color-theme,pyrightconfig,.luarc,coc-settings}.json"},
	{commentedJSON, "**/{.vscode,.zed,.devcontainer}/*.json"},
	{commentedJSON, "**/{.babelrc,.jshintrc,.jscsrc,.swcrc,.hintrc,bun.lock}"},
	{jsonLines, "**/*.{jsonl,ndjson}"},
	{strictJSON, "**/*.{json,ipynb,geojson,topojson,jsonld,webmanifest,har,avsc,gltf,sarif,arb,tfstate,importmap,xcstrings,js.map,css.map}"},
	{strictJSON, "**/{composer.lock,pipfile.lock,flake.lock,deno.lock,.bowerrc,.watchmanconfig}"},
}

// jsonDialectOf goes by the file's name. Any ".json" file that had comments already may keep them.
func jsonDialectOf(name, earlier string) jsonDialect {
	name = strings.ToLower(name)
	for _, each := range jsonNames {
		if !doublestar.MatchUnvalidated(each.pattern, name) {
			continue
		}
		if each.dialect == strictJSON && path.Ext(name) == ".json" && !slices.Equal(jsonc.ToJSON([]byte(earlier)), []byte(earlier)) {
			return commentedJSON
		}
		return each.dialect
	}
	return notJSON
}

// errorOffsets finds the first error of each document in text.
func (d jsonDialect) errorOffsets(text string) (offsets []int) {
	documents, start := []string{text}, 0
	switch d {
	case commentedJSON:
		documents[0] = string(jsonc.ToJSON([]byte(text))) // which keeps every offset
	case jsonLines:
		documents = slices.Collect(strings.Lines(text))
	}
	for _, document := range documents {
		fault, broken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(document), new(json.RawMessage)))
		if broken && (d == strictJSON || strings.TrimSpace(document) != "") {
			offsets = append(offsets, start+max(0, int(fault.Offset)-1))
		}
		start += len(document)
	}
	return offsets
}
