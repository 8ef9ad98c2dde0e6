package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"aiserve/assistant"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// workspaceRoot is the folder given by --root, or else the project around the current one.
func (p *program) workspaceRoot() (string, error) {
	dir, err := filepath.Abs(cmp.Or(p.root, "."))
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	if dir = workspace.RealPath(dir); p.root != "" {
		return dir, nil
	}
	return workspace.FindRoot(dir, workspace.RealPath(p.assistant.Sources().Home())), nil
}

// turnFor reads [FILE[:LINE[-LINE]]] [WORD...].
func (p *program) turnFor(args []string) (turn assistant.Turn, err error) {
	root, err := p.workspaceRoot()
	if err != nil {
		return turn, err
	}
	turn.Editor = workspace.Editor{Roots: []string{root}, Encoding: workspace.UTF8}
	if len(args) > 0 {
		if turn.Location, err = locationOf(args[0], len(args) > 1); turn.Location != nil {
			args = args[1:]
		}
	}
	turn.Text = strings.Join(args, " ")
	return turn, err
}

// locationOf returns nil for a word that names no file, unless it is plainly meant to.
func locationOf(word string, followed bool) (*workspace.Location, error) {
	name, lines := word, (*extractors.Lines)(nil)
	if _, err := os.Stat(word); err != nil {
		name, lines = gather.SplitLines(word)
	}
	info, err := os.Stat(name)
	if err != nil || info.IsDir() {
		pathLike := lines != nil || followed && (extractors.ForPath(name) != nil || strings.Contains(filepath.ToSlash(name[min(1, len(name)):]), "/"))
		if !pathLike || strings.ContainsAny(word, " @") {
			return nil, nil
		} else if err == nil {
			return nil, fmt.Errorf("%s is a folder: mention it in the question as @%s", name, name)
		} else if lines == nil {
			return nil, fmt.Errorf("there is no file %s (if the question starts so, put it in quotes)", name)
		}
		return nil, fmt.Errorf("there is no file %s", name)
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	location := workspace.WholeFile(workspace.URIOf(path))
	if lines == nil {
		return location, nil
	}
	if text, err := workspace.ReadText(path); err == nil {
		if count := extractors.Parse(nil, text).LineCount(); lines.First < 0 || lines.First >= count {
			return nil, fmt.Errorf("%s has lines 1 to %d, so there is no line %d", name, count, lines.First+1)
		}
	}
	// One line is a cursor there, and a range is a selection.
	location.Range = workspace.Range{Start: workspace.Position{Line: lines.First}, End: workspace.Position{Line: lines.First}}
	if lines.Count() > 1 {
		location.Range.End = workspace.Position{Line: lines.Last, Character: math.MaxInt32}
	}
	return location, nil
}
