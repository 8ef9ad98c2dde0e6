package agent

import (
	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/llm"
)

// feedbackOnUnreadCall deals with a reply that has a call in the middle of its text. A model that can only
// write calls as text often explains a call that it means to make, so it is asked once whether it does.
// It returns "" if there is nothing to ask.
func (x *exchange) feedbackOnUnreadCall(reply llm.Response) string {
	if !reply.UnreadCall {
		return ""
	}
	if x.endpoint.CallsAsText && !x.askedForCall {
		x.askedForCall = true
		x.Session.UI.Notice("The reply holds a call of a tool as part of its text, so the model is asked whether it means to make it.")
		return prompt.Text("unreadcall")
	}
	x.Session.UI.Notice("The reply holds a call of a tool as part of its text, so the call was not made.")
	return ""
}
