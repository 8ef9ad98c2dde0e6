package marker_test

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"aiserve/assistant/support/marker"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestEveryMarkerIsFound(t *testing.T) {
	for _, each := range []string{
		marker.Cut, marker.MiddleCut, marker.DroppedResult, marker.NotText, marker.NextLine(7), marker.MoreLines(12),
		marker.ReadOn(3, 40), marker.LinesBefore(2), marker.NotShown("it is generated"), marker.Note("more rows"),
	} {
		t.Run(each, func(t *testing.T) {
			Equal(t, marker.FindAll("above\n  "+each+"\nbelow\n"), []string{each})
		})
	}
}

func TestOrdinaryTextHoldsNoMarker(t *testing.T) {
	Equal(t, marker.FindAll("[line 3] Error at end\nx := [...]int{1}\nprint(f\"[{n} more lines]\")\nSee the table (not shown: it is long).\n"), nil)
}

// A notice that is written out elsewhere, in a shape of its own, could be saved into a file.
func TestNoPackageMakesUpAMarker(t *testing.T) {
	notice := regexp.MustCompile(`(?m)(?:^|%s)(\[(?:…|%d |[a-z]+ %d).*\]|[(\[][^%\n]*(?:dropped|left out|omitted|truncated|to fit)[^%\n]*[)\]])$`)
	source := os.DirFS("../..")
	OK(t, fs.WalkDir(source, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		code, err := fs.ReadFile(source, name)
		for _, literal := range stringLiterals(code) {
			for _, match := range notice.FindAllStringSubmatch(literal, -1) {
				if marker.FindAll(strings.ReplaceAll(match[1], "%d", "1")) == nil {
					t.Errorf("%s: define %q in package marker", name, match[1])
				}
			}
		}
		return err
	}))
}

func stringLiterals(code []byte) (literals []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), code, nil, 0)
	for {
		_, kind, text := s.Scan()
		if kind == token.EOF {
			return literals
		}
		if literal, err := strconv.Unquote(text); err == nil && text[0] == '"' {
			literals = append(literals, literal)
		}
	}
}
