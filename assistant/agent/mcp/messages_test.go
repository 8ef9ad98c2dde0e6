package mcp

import (
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	. "aiserve/assistant/workspace/workspacetest"
)

func FuzzARepairedResultKeepsItsItemsAndDecodes(f *testing.F) {
	f.Add(`{"tools":[{"name":"a","description":1,"inputSchema":{}},7],"prompts":[{"name":"p","arguments":"x"}]}`)
	f.Add(`{"content":[{"type":"text","text":"a","annotations":3},{"type":"video"},null],"resources":[{"uri":"u","size":"big"}]}`)
	f.Fuzz(func(t *testing.T, result string) {
		message := []byte(`{"jsonrpc":"2.0","id":1,"result":` + result + "}")
		if !isMessage(message) {
			return
		}
		repaired := repairMessage(message, func(string) {})
		Equal(t, isMessage(repaired), true)
		for list, decodesList := range map[string]func(string) bool{
			"tools": decodes[sdk.ListToolsResult], "prompts": decodes[sdk.ListPromptsResult],
			"resources": decodes[sdk.ListResourcesResult], "content": decodes[sdk.CallToolResult],
		} {
			before, after := gjson.GetBytes(message, "result."+list), gjson.GetBytes(repaired, "result."+list)
			if before.IsArray() && (len(after.Array()) != len(before.Array()) || !decodesList(`{"`+list+`":`+after.Raw+"}")) {
				t.Errorf("%s became %s", before.Raw, after.Raw)
			}
		}
	})
}
