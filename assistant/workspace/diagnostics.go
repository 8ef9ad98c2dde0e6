package workspace

import (
	"fmt"
	"maps"
	"strings"
)

// Diagnostic is a problem that another tool has reported.
type Diagnostic struct {
	URI     string `json:"uri,omitempty"` // the location's document if empty
	Range   Range  `json:"range"`
	Message string `json:"message"`
	Source  string `json:"source,omitempty"`
}

// Summary is the message on one line, with its source.
func (d Diagnostic) Summary() string {
	message := strings.Join(strings.Fields(d.Message), " ")
	if d.Source != "" {
		message += " (" + d.Source + ")"
	}
	return message
}

// Line describes the problem as a compiler would, in the file of this name.
func (d Diagnostic) Line(name string) string {
	return fmt.Sprintf("%s:%d: %s", name, max(d.Range.Start.Line, 0)+1, d.Summary())
}

// Report is all that the editor's checkers say of one file at one time. A file gets a new Report
// whenever it has been checked, even if that has found the same.
type Report struct {
	URI         string       `json:"uri"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// Reports has the latest report of each file that has one, by KeyOf its URI. It is never changed.
type Reports map[string]*Report

// With returns the reports after some newer ones.
func (r Reports) With(newer []Report) Reports {
	all := Reports{}
	maps.Copy(all, r)
	for _, report := range newer {
		all[KeyOf(report.URI)] = &report
	}
	return all
}
