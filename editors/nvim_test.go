package editors_test

import (
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestNeovim(t *testing.T) {
	f := begin(t, "nvim")
	f.install("nvim/lsp/aiserve.lua", "~/.config/nvim/lsp/aiserve.lua")
	f.install("testdata/nvim.lua", "~/test.lua")
	f.run("nvim", "--headless", "-i", "NONE", "-c", "luafile ~/test.lua")
	f.check()
	Contains(t, f.model.Requests()[0].Question(), "cart.go:3: too dear (another server)")
}
