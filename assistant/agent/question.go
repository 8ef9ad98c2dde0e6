package agent

import (
	"cmp"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

// fitQuestion starts the question's entry, and returns the text that is attached to it. Together they have about limit tokens at most.
func (c composer) fitQuestion(limit int) (question *history.Question, attached string, err error) {
	s, request := c.session, c.request
	if request.Kind == WorkflowStep {
		if size := tokens.Estimate(request.Text) + tokens.Estimate(request.Attached); size > limit {
			return nil, "", event.BadRequest("the prompt has about %d tokens, and this model takes %d", size, limit)
		}
	}
	shorten := func(text string, limit int) string {
		short, cut := s.Shorten(text, limit)
		if cut {
			s.UI.NoticeOn("cut", "The message is too long for the model's window, so its middle was cut.")
		}
		return short
	}
	question = &history.Question{Header: history.NewHeader(s.ID, "", shorten(request.Text, limit)), Images: request.images()}
	question.Asked.Step = request.Kind == WorkflowStep || request.Message == nil
	left := max(limit-tokens.Estimate(question.Text), limit/8)
	if request.Attached != "" {
		attached = shorten(request.Attached, left) + "\n\n"
	}
	message := request.Message
	if message == nil {
		return question, attached, nil
	}
	question.Replaces = message.Replaces
	question.Asked.Location, question.Asked.Continues = message.Location, request.Kind == Continuation
	if message.Text != question.Text || request.Rewrite != nil {
		question.Asked.Text = message.Text
	}
	if strings.TrimSpace(message.Input) != "" {
		question.Asked.Input = shorten(message.Input, max(left-tokens.Estimate(attached), limit/8))
		attached += "Input:\n" + textutil.Fenced("", strings.TrimRight(question.Asked.Input, "\n")) + "\n\n"
	}
	return question, attached, nil
}

// addTarget finds the code that the reply will replace, and makes the question ask for the replacement.
func (c composer) addTarget(question *history.Question, files *index.Snapshot, focus *gather.Focus, budget prompt.Budget) (*rewrite.Target, error) {
	masker := c.session.Masker()
	target, err := c.request.Rewrite.Aim(tool.Env{Files: files, Masker: masker}, focus)
	if err != nil {
		return nil, event.BadRequest("%w", err)
	}
	target.OnlyAdds, target.Request = c.request.Rewrite.OnlyAdds, c.request.Rewrite.Instruction
	masker.Learn(target.Draft.Text)
	question.Asked.Target = tool.Digest(masker.Mask(target.Old()))
	if message := c.request.Message; message != nil && message.OldTarget != "" && message.OldTarget != question.Asked.Target {
		return nil, event.BadRequest("that code in %s has changed or moved since: /undo the edit first, or select it again", target.Draft.Path)
	}
	if size := tokens.Estimate(target.Old()); size > min(budget.Question, budget.Output) {
		return nil, event.BadRequest("%d tokens of %s are too many for this model to rewrite: select less", size, target.Draft.Path)
	}
	question.Text += target.Instruction()
	return target, nil
}

func (c composer) title(text string, focus *gather.Focus) string {
	if c.request.Action != "" && focus != nil {
		text = c.request.Action + ": " + focus.Subject()
	}
	return c.session.Home.Title(cmp.Or(c.request.Title, text))
}
