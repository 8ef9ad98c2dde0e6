package model

import (
	"fmt"
	"strings"
)

const mistralWindowFull, claudeWindowFull = "model_length", "model_context_window_exceeded"

// ReadFinish interprets the reason that a server gives for the end of a reply. Only a reason that is known
// to mean so counts as complete, since servers keep adding reasons for which they cut a reply off.
func ReadFinish(reason, detail string) (Finish, error) {
	switch strings.ToLower(reason) {
	case "stop", "end_turn", "stop_sequence", "tool_calls", "tool_call", "tool_use", "function_call", "completed", "complete", "eos", "eos_token", "end", "word":
		return Stop, nil
	case "length", "limit", "max_tokens", "max_output_tokens", mistralWindowFull, claudeWindowFull:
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
	reply := Reply{Finish: Stop, Usage: a.Usage, Calls: a.finishedCalls()}
	switch finish {
	case Stop:
	case Length:
		reply.cutOff(a.finishReason == mistralWindowFull || a.finishReason == claudeWindowFull)
	default:
		reply = Reply{Usage: a.Usage}
	}
	return reply, err
}

// CheckLimits marks a reply as cut off if its tokens have used up the output limit or the window exactly,
// since gateways and llama.cpp may call it complete. A higher count shows only that a server counts in another way.
func (r *Reply) CheckLimits(counted Usage, maxTokens, window int) {
	full := counted.Input+counted.Output == window
	if counted.Output > 0 && (full || counted.Output == maxTokens) {
		r.cutOff(full)
	}
}

func (r *Reply) cutOff(windowFull bool) {
	if len(r.Calls) > 0 {
		r.UnreadCall = CallCutOff
	}
	if r.Finish != "" {
		r.Finish, r.Calls, r.WindowFull = Length, nil, r.WindowFull || windowFull
	}
}
