package lsp

import (
	"testing"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestSpliceRangesAgreeWithTheEncoding(t *testing.T) {
	t.Parallel()
	const before = "😀a\r\nsame\rb😀c\n\nlast"
	splices := edit.Splices(before, "😀A\r\nsame\rB😀c\nnew\n\nlast!")
	for i, got := range spliceRanges(before, splices, workspace.UTF16) {
		Equal(t, got, workspace.UTF16.Range(before, splices[i].Start, splices[i].End))
	}
}
