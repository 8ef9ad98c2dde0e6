// Package answerdoc is the answer document: a conversation as Markdown, for an editor with no
// plugin. The user may type anywhere in it, so it is changed in place and never rendered anew.
package answerdoc

import (
	"strings"

	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Footer ends a document. Answers are inserted above it. The cursor is left below it, so the view
// follows them, and the user can type the next question while one is being written.
const Footer = "\n\n" + footerStart + `, then run the code action "Ask AI: Send". /help lists the commands. -->` + "\n\n"

const (
	footerStart  = "<!-- Type below"
	headingStart = "## "
)

// AfterHeading returns what follows the first heading with this title, or all of text if it has none.
func AfterHeading(text, title string) (rest string, found bool) {
	if _, rest, found = strings.Cut(text, headingStart+textutil.Printable(title)); found {
		return rest, true
	}
	return text, false
}

// Anchor is where the footer begins, or the end if there is none.
func Anchor(text string) int {
	at := strings.LastIndex(text, "\n"+footerStart)
	if at < 0 {
		return len(text)
	}
	return len(strings.TrimSuffix(text[:at], "\n"))
}

// WithFooter adds the footer to a text that has none.
func WithFooter(text string) string {
	if Anchor(text) == len(text) {
		return text + Footer
	}
	return text
}

// DraftStart is where the text below the footer begins.
func DraftStart(text string) int {
	at := Anchor(text)
	if _, draft, ok := strings.Cut(text[at:], "-->"); ok {
		return len(text) - len(strings.TrimPrefix(draft, "\n"))
	}
	return len(text)
}

// DraftIn returns what the user has typed below the footer.
func DraftIn(text string) string {
	text = workspace.Decode(text)
	return strings.TrimSpace(text[DraftStart(text):])
}
