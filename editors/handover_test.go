package editors_test

import (
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const askFromNeovim = `
vim.cmd.edit('cart.go')
local client = vim.lsp.get_client_by_id(vim.lsp.start({ cmd = { 'aiserve', '--stdio' }, root_dir = vim.fn.getcwd() }))
vim.wait(30000, function() return client.initialized end)
local cursor = { line = 2, character = 6 }
local location = { uri = vim.uri_from_bufnr(0), range = { start = cursor, ['end'] = cursor } }
assert(client:request_sync('aiserve/chat', { text = 'Why so dear?', location = location }, 30000).result)
`

func TestAConversationBegunInNeovimContinuesInTheConsole(t *testing.T) {
	f := begin(t, "nvim", "tmux")
	f.model.Forget()
	f.model.Then(modeltest.Say("Because of **Price**."), modeltest.Say("Lower it."))
	f.Write("~/ask.lua", askFromNeovim)
	f.run("nvim", "--clean", "-l", f.Path("~/ask.lua"))

	console := f.inTerminal(80, 24, "aiserve chat --continue")
	console.sees("> Why so dear?", "Because of Price.")
	console.press("What now?", "Enter").sees("Lower it.")
	Contains(t, f.model.Last().Prompt(), `return "9.99"`, "Why so dear?", "Because of **Price**.", "What now?")
}
