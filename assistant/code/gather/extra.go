package gather

import (
	"slices"

	"aiserve/assistant/code/slice"
	"aiserve/extractors"
)

// borrow moves up to wanted of the request's extra tokens into the plan, and returns how many it moved.
func (g *gatherer) borrow(wanted int) int {
	granted := max(0, min(wanted, g.Extra-g.borrowed))
	g.borrowed += granted
	g.left += granted
	return granted
}

// repay returns what the plan has beyond left, so that code which the user has not named stays within the budget.
func (g *gatherer) repay(left int) {
	unused := max(0, g.left-left)
	g.borrowed -= unused
	g.left -= unused
}

// MoreRoom tells the user how to send more code. If there were extra tokens, the window is the limit.
func MoreRoom(extra int) string {
	if extra > 0 {
		return "use a model with a larger window"
	}
	return "raise context_tokens"
}

// fairShare is the most that one thing may take of available, if others of these sizes come after it.
// It is an even share, raised by what the small ones do not need.
func fairShare(available int, others []int) int {
	count := len(others) + 1
	for _, size := range slices.Sorted(slices.Values(others)) {
		if size > available/count {
			break
		}
		available -= size
		count--
	}
	return available / count
}

// sizeOf is what a mention costs if it goes whole. It stops counting once past what is left.
func (g *gatherer) sizeOf(m mention) (size int) {
	switch {
	case m.source != nil:
		return g.sheet(m.source).price([]extractors.Lines{m.lines}, g.left)
	case m.folder != "":
		return g.sizeOfFolder(m.files)
	case m.changes != nil:
		return m.changes.size() + headingCost
	case m.word == diagnosticsMention:
		return g.share(20)
	}
	for _, declaration := range m.declarations {
		size += g.sheet(declaration.Source).price(linesAt(declaration, slice.Whole), g.left)
	}
	return size
}
