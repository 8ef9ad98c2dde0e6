package tokens

import (
	"encoding/json"

	"aiserve/assistant/llm/model"
)

// messageOverhead is what a server adds around each message, with room for an aside.
const messageOverhead = 12

// imageTokens is about the most that providers count for a picture, which they scale down.
const imageTokens = 1600

// OfMessages estimates the size of messages.
func OfMessages(messages []model.Message) (total int) {
	for _, message := range messages {
		total += messageOverhead + Estimate(message.Text) + imageTokens*len(message.Images)
		for _, call := range message.Calls {
			total += messageOverhead + Estimate(call.Arguments)
		}
	}
	return total
}

// OfTool estimates the size of a tool's definition.
func OfTool(tool model.Tool) int {
	schema, _ := json.Marshal(tool.Parameters) // plain data
	return messageOverhead + Estimate(tool.Name+" "+tool.Description+" "+string(schema))
}

// OfRequest estimates the size of a request with its tools.
func OfRequest(request model.Request) int {
	total := OfMessages(request.Messages)
	for _, tool := range request.Tools {
		total += OfTool(tool)
	}
	return total
}
