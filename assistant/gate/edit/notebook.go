package edit

import (
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/notebook"
)

// Readable is one side of a change as a model reads it. It is empty for a damaged notebook.
func Readable(name, raw string) string {
	text, _ := notebook.Readable(name, workspace.Decode(raw))
	return text
}

// unifiedByCell compares a notebook's scripts. If a side has none, the user has to see the JSON.
func (c Change) unifiedByCell(from, to string) string {
	cells := Change{Before: Readable(c.Path, c.Before), After: Readable(c.Path, c.After)}
	switch {
	case cells.Before == "" && c.Before != "", cells.After == "" && c.After != "":
		return c.unified(from, to)
	case cells.Before == cells.After && c.Before != c.After:
		return "--- " + from + "\n+++ " + to + "\n(only its outputs or its metadata changed)\n"
	}
	return cells.unified(from, to)
}
