package agent

import (
	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/llm"
	"aiserve/assistant/llm/model"
)

// feedbackOnUnreadCall deals with a complete reply whose call was not made. A model that can only write calls as
// text often explains a call that it means to make, and any may forget to end its reasoning first. Such a
// model is asked once. It returns "" if there is nothing to ask.
func (x *exchange) feedbackOnUnreadCall(reply llm.Response) (feedback string) {
	place, mayAsk, feedback := "as part of its text", x.endpoint.CallsAsText, prompt.Text("unreadcall")
	switch reply.UnreadCall {
	case model.CallInText:
	case model.CallInReasoning:
		place, mayAsk, feedback = "inside its reasoning", true, prompt.Text("reasonedcall")
	default:
		return ""
	}
	if mayAsk && !x.askedForCall {
		x.askedForCall = true
		x.Session.UI.Notice("The reply holds a call of a tool %s, so the model is asked whether it means to make it.", place)
		return feedback
	}
	x.Session.UI.Notice("The reply holds a call of a tool %s, so the call was not made.", place)
	return ""
}

// reportCutCall tells the user and the model that a call was cut off. Its halves are never joined, since a slip at the seam would reach a file.
func (x *exchange) reportCutCall() {
	x.Session.UI.Notice("The reply ends inside a call of a tool, so the call was not made. If you ask the model to go on, it makes the call anew.")
	x.Session.AppendNote("(That reply was cut off inside a call, so the call was not made. If it is still needed, make it again from its start, in smaller parts if you can.)")
}
