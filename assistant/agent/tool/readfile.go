package tool

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session"
	"aiserve/assistant/support/marker"
)

type readArguments struct {
	pathArguments
	Line    int `json:"line,omitempty" jsonschema:"The first line to read"`
	EndLine int `json:"end_line,omitempty"`
	Column  int `json:"column,omitempty" jsonschema:"Where to read on in a long first line"`
}

func readFile(_ context.Context, env Env, arguments readArguments) (Plan, error) {
	if slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(arguments.Path))) {
		return env.readImage(arguments.Path)
	}
	source, err := env.load(arguments.Path)
	if err != nil {
		return Plan{}, err
	}
	count := source.LineCount()
	first, last := max(arguments.Line, 1), count
	if arguments.EndLine > 0 {
		last = min(arguments.EndLine, count)
	}
	if first > count {
		return Plan{}, fmt.Errorf("%s has %d lines", source.Path, count)
	}
	if last < first {
		return Plan{}, fmt.Errorf(`"end_line" is before "line"`)
	}
	var body strings.Builder
	left, next, whole := env.page().left, first, first == 1 && arguments.Column <= 1
	for ; next <= last; next++ {
		column, limit := 1, maxLineTokens
		if next == first && (first == last || arguments.Column > 1) { // The model has asked for this very line.
			column, limit = max(arguments.Column, 1), left
		}
		text, cut := env.partOfLine(source.LineText(next-1), next, column, min(limit, left))
		line := fmt.Sprintf("%d\t%s\n", next, text)
		left -= tokens.Estimate(line)
		if left < 0 && next > first {
			break
		}
		body.WriteString(line)
		whole = whole && !cut
	}
	if next <= last {
		body.WriteString(marker.ReadOn(last-next+1, next))
	}
	plan := Plan{Result: fmt.Sprintf("%s, lines %d-%d of %d:\n%s", source.Path, first, next-1, count, &body), Read: map[string]string{source.Path: Digest(source.Text)}}
	if whole && next > count {
		plan.Whole = []string{source.Path}
	}
	return env.withEncodingNotes(plan, source.Path), nil
}

// partOfLine returns at most limit tokens of a line, from a column on. The line is masked before
// it is cut, and columns count the masked characters, so no secret can be read in parts.
func (e Env) partOfLine(line string, number, column, limit int) (part string, cut bool) {
	if column == 1 && len(line) <= limit {
		return line, false
	}
	characters := []rune(e.Masker.Mask(line))
	rest := string(characters[min(column-1, len(characters)):])
	const noteTokens = 40
	part = tokens.Head(rest, max(limit-noteTokens, noteTokens))
	if len(part) == len(rest) {
		return part, false
	}
	return part + marker.Note(fmt.Sprintf("line %d has %d characters: read on with column %d", number, len(characters), column+utf8.RuneCountInString(part))), true
}

func (e Env) readImage(written string) (Plan, error) {
	name, err := e.Resolve(written, false)
	if err != nil {
		return Plan{}, err
	}
	image, err := session.Image{Path: name}.Load(e.Files.Root, "")
	return Plan{Result: "The image follows.", Images: []model.Image{image}}, err
}
