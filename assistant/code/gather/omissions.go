package gather

import (
	"fmt"
	"strings"

	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Notices tells the user all that the model does not see of the changes. list joins the names of files.
func (c *Changes) Notices(list func(names []string) string) (notices []string) {
	add := func(format string, names []string) {
		if len(names) > 0 {
			notices = append(notices, fmt.Sprintf(format, list(names)))
		}
	}
	add("Left out of the diff, as private, ignored or outside the workspace: %s.", c.Withheld)
	add("Left out of the diff, since aiserve runs no git filter and cannot tell whether they changed: %s.", c.Unchecked)
	add("The diff has only what is saved, and these have unsaved edits: %s.", c.Unsaved)
	add("Named in the diff, but not shown: %s.", c.unshown)
	if len(c.lossy) > 0 {
		subject := list(c.lossy)
		if len(c.lossy) > 1 {
			subject = "Each of " + subject
		}
		notices = append(notices, workspace.NotUTF8(subject))
	}
	return notices
}

// NothingToReview is the answer for a diff with no files. It claims no more than is known.
func (c *Changes) NothingToReview() string {
	if len(c.Withheld)+len(c.Unchecked)+len(c.Unsaved) == 0 {
		return fmt.Sprintf("There are no %s to review.", c.Subject())
	}
	return fmt.Sprintf("None of the %s can be reviewed, since all were left out.", c.Subject())
}

// omissions tells the model what has no patch, a line for each kind. Withheld files are only counted.
func (c *Changes) omissions() string {
	var out strings.Builder
	if len(c.Withheld) > 0 {
		fmt.Fprintf(&out, "(changed files that are withheld, as private, ignored or outside the workspace: %d)\n", len(c.Withheld))
	}
	if len(c.Unchecked) > 0 {
		fmt.Fprintf(&out, "(stored through a git filter, and may have changed: %s)\n", plain(textutil.SomeOf(c.Unchecked)))
	}
	if len(c.Unsaved) > 0 {
		fmt.Fprintf(&out, "(unsaved edits are not included: %s)\n", plain(textutil.SomeOf(c.Unsaved)))
	}
	return out.String()
}
