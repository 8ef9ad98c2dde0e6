package tool

import (
	"errors"
	"fmt"
	"strings"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
	"aiserve/extractors"
)

// IsDoubt reports whether err leaves an edit sound enough for the user to overrule it.
func IsDoubt(err error) bool {
	_, broken := errors.AsType[*SyntaxError](err)
	return broken || IsRemoval(err)
}

// AsWarning turns a doubt into a warning for the approval. Other errors stay errors.
func AsWarning(err error) (string, error) {
	if IsDoubt(err) {
		return " But " + textutil.Printable(err.Error()) + ".", nil
	}
	return "", err
}

// ElisionWarning is the warning for a set that was finished earlier, such as a kept proposal, or "".
func ElisionWarning(set edit.Set) string {
	var removed []string
	for _, change := range set {
		d := Draft{Path: change.Path, Text: edit.Readable(change.Path, change.After), Language: extractors.ForPath(change.Path)}
		removed = append(removed, d.elisions(edit.Readable(change.Path, change.Before))...)
	}
	warning, _ := AsWarning(WithRemovals(nil, removed...)) // a removal is always a doubt
	return warning
}

// IsRemoval reports whether err says that an edit removes code that the model may have meant to keep.
func IsRemoval(err error) bool {
	_, removes := errors.AsType[*removalError](err)
	return removes
}

type removalError struct{ removed []string }

func (e *removalError) Error() string { return "it removes " + strings.Join(e.removed, ", and ") }

// WithRemovals adds to err, which is nil or a doubt, descriptions of what an edit removes.
func WithRemovals(err error, removed ...string) error {
	switch {
	case len(removed) == 0:
		return err
	case err == nil:
		return &removalError{removed}
	}
	return fmt.Errorf("%w; %w", &removalError{removed}, err)
}

// elisions describes the code that remarks stand in for. It gives line numbers, since a line
// that is quoted out of its setting might not be masked.
func (d *Draft) elisions(before string) (removed []string) {
	const longestRemark = 200
	if d.Anew {
		return nil
	}
	for _, elision := range edit.Elisions(before, d.Text, d.Syntax()) {
		lines, remark := fmt.Sprintf("line %d", elision.First), "a remark"
		if elision.Last > elision.First {
			lines = fmt.Sprintf("%d lines (%d to %d)", elision.Last-elision.First+1, elision.First, elision.Last)
		}
		if len(elision.Remark) <= longestRemark {
			remark = "`" + elision.Remark + "`"
		}
		removed = append(removed, fmt.Sprintf("%s of %s, where %s stands in for code that was left out", lines, d.Path, remark))
	}
	return removed
}
