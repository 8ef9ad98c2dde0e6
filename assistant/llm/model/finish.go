package model

import (
	"fmt"
	"strings"
)

// ReadFinish interprets the reason that a server gives for the end of a reply. Only a reason that is known
// to mean so counts as complete, since servers keep adding reasons for which they cut a reply off.
func ReadFinish(reason, detail string) (Finish, error) {
	switch strings.ToLower(reason) {
	case "stop", "end_turn", "stop_sequence", "tool_calls", "tool_call", "tool_use", "function_call", "completed", "complete", "eos", "eos_token", "end", "word":
		return Stop, nil
	case "length", "limit", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded":
		return Length, nil
	}
	if detail != "" && detail != reason {
		reason += ": " + detail
	}
	return "", fmt.Errorf("the model server ended the reply early (%s)", briefMessage(reason))
}

// SetFinish takes a reason for the end of the reply, and the server's explanation of it. A reply
// that was cut off stays so, even if a last chunk says "stop".
func (a *Assembly) SetFinish(reason, detail string) {
	if earlier, _ := ReadFinish(a.finishReason, ""); reason != "" && (a.finishReason == "" || earlier == Stop) {
		a.finishReason, a.finishDetail = reason, detail
	}
}

func (a *Assembly) reply() (Reply, error) {
	finish, err := ReadFinish(a.finishReason, a.finishDetail)
	reply := Reply{Finish: finish, Usage: a.Usage}
	if finish == Stop {
		reply.Calls = a.finishedCalls()
	}
	return reply, err
}
