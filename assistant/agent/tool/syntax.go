package tool

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"aiserve/assistant/workspace/notebook"
	"aiserve/extractors"
)

// SyntaxError says that a change adds syntax errors. The change is sound otherwise.
type SyntaxError struct {
	Path, Near string
	Line       int
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("it adds a syntax error to %s, near line %d: %.200s", e.Path, e.Line, e.Near)
}

// addedError finds an error in the draft that its earlier text did not have.
func (d *Draft) addedError(earlier string) error {
	before, dialect := d.parsed, jsonDialectOf(d.Path, earlier)
	after := d.Outline()
	now := errorsIn(d.Path, dialect, after)
	if len(now) == 0 {
		return nil
	}
	before = before.Reparse(d.Language, earlier)
	old := errorsIn(d.Path, dialect, before)
	if len(now) <= len(old) {
		return nil
	}
	line := now[max(0, slices.IndexFunc(now, func(line int) bool {
		return !slices.ContainsFunc(old, func(was int) bool { return before.LineText(was) == after.LineText(line) })
	}))]
	return &SyntaxError{d.Path, strings.TrimSpace(after.LineText(line)), line + 1}
}

// errorsIn lists the lines with syntax errors. Of a data file it gives the first.
func errorsIn(name string, dialect jsonDialect, file *extractors.File) (lines []int) {
	switch {
	case strings.TrimSpace(file.Text) == "": // so that a new file has no old error to excuse it
	case notebook.HasExtension(name) && !strings.HasPrefix(strings.TrimSpace(file.Text), "{"):
		lines = extractors.Parse(file.Language, notebook.WithoutMagics(file.Text)).Errors()
	case dialect != notJSON:
		for _, offset := range dialect.errorOffsets(file.Text) {
			lines = append(lines, file.Line(offset))
		}
	case strings.EqualFold(path.Ext(name), ".toml"):
		if fault, ok := errors.AsType[*toml.DecodeError](toml.Unmarshal([]byte(file.Text), new(any))); ok {
			line, _ := fault.Position()
			lines = []int{min(line, file.LineCount()) - 1}
		}
	default:
		lines = file.Errors()
	}
	return lines
}
