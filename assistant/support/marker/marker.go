// Package marker defines the notices that aiserve puts in the place of text that it leaves out.
// A model may copy one into a file, so defining a marker here also has edits refuse it.
package marker

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The markers. Those that take values are written by the functions below.
var (
	Cut           = define("[…]")
	MiddleCut     = Note("the middle of this message was cut to fit")
	DroppedResult = define("(This result was dropped to fit the window.)")
	NotText       = defineLine("(something that is not text)")

	nextLine    = defineLine("[line %d]")
	moreLines   = define("[%d more lines]")
	readOn      = define("[%d more lines: read on from line %d]")
	linesBefore = define("[%d lines before these]")
	notShown    = defineLine("(not shown: %s)")
	note        = define("[… %s …]")
)

// NextLine gives the number of the line that follows a gap.
func NextLine(number int) string { return fmt.Sprintf(nextLine, number) }

// MoreLines counts the lines that were left out at the end.
func MoreLines(count int) string { return fmt.Sprintf(moreLines, count) }

// ReadOn counts the lines that were left out at the end, and says where they start.
func ReadOn(count, from int) string { return fmt.Sprintf(readOn, count, from) }

// LinesBefore counts the lines that were left out at the start.
func LinesBefore(count int) string { return fmt.Sprintf(linesBefore, count) }

// NotShown says why all of a text was left out.
func NotShown(reason string) string { return fmt.Sprintf(notShown, reason) }

// Note describes any other gap.
func Note(text string) string { return fmt.Sprintf(note, text) }

// FindAll returns the markers in text.
func FindAll(text string) (found []string) {
	if !slices.ContainsFunc(definitions, func(each definition) bool { return strings.Contains(text, each.literal) }) {
		return nil
	}
	for line := range strings.Lines(text) {
		for _, each := range definitions {
			if strings.Contains(line, each.literal) {
				found = append(found, each.pattern().FindAllString(strings.TrimSpace(line), -1)...)
			}
		}
	}
	return found
}

type definition struct {
	literal string // a part of the marker, which spares most lines the pattern
	pattern func() *regexp.Regexp
}

var definitions []definition

// define registers a format that counts as a marker anywhere in a line.
func define(format string) string { return register("", format, "") }

// defineLine registers a format that ordinary text may quote, so it counts only as a whole line.
func defineLine(format string) string { return register("^", format, "$") }

func register(start, format, end string) string {
	literal := ""
	for part := range strings.SplitSeq(strings.ReplaceAll(format, "%s", "%d"), "%d") {
		if len(part) > len(literal) {
			literal = part
		}
	}
	definitions = append(definitions, definition{literal, sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(start + strings.NewReplacer("%d", `\d+`, "%s", ".+?").Replace(regexp.QuoteMeta(format)) + end)
	})})
	return format
}
