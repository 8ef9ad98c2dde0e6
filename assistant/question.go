package assistant

import (
	"cmp"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace/redact"
)

// question is what the model is asked.
type question struct {
	text     string
	action   string // the title of the command that wrote it, which needs code to act on
	title    string // if neither that nor the text should be
	aim      rewrite.Aim
	onlyAdds bool // to what it aims at
	alone    bool // it is about the conversation, so it gets no code of its own
	goesOn   bool // it asks for the rest of the last answer
	step     bool // of a workflow

	model    string // for this question alone
	fresh    bool   // no earlier turns go with it
	noTools  bool
	attached string                // goes before it
	whole    bool                  // it is refused rather than cut
	gather   func(*gather.Request) // changes what code is looked for

	typed  bool // it comes from the turn's own text, input and images
	images []model.Image
}

// needsIndex reports whether any code may have to be looked for. A workflow's step brings its own.
func (q question) needsIndex() bool { return !q.fresh || !q.alone || strings.Contains(q.text, "@") }

// word fits the question's text, and returns what is attached to it, fitted too.
func (t *running) word(c *composed, q question) (attached string, err error) {
	masker, limit := t.assistant.masker(), c.budget.Question
	if q.typed {
		c.entry.Replaces, c.entry.Asked = t.replaces, history.Asked{Location: t.Location, GoesOn: q.goesOn}
	}
	c.entry.Asked.Step = q.step || !q.typed
	text, attached := masker.Mask(q.text), masker.Mask(q.attached)
	size := tokens.Estimate(text) + tokens.Estimate(attached)
	if q.whole && size > limit {
		return "", badTurn("the prompt has about %d tokens, and this model takes %d", size, limit)
	}
	var cut [3]bool
	c.entry.Text, cut[0] = prompt.Shorten(text, limit)
	left := max(limit-tokens.Estimate(c.entry.Text), limit/8)
	if attached, cut[1] = prompt.Shorten(attached, left); attached != "" {
		attached += "\n\n"
	}
	if q.typed && strings.TrimSpace(t.Input) != "" {
		c.entry.Asked.Input, cut[2] = prompt.Shorten(masker.Mask(t.Input), max(left-tokens.Estimate(attached), limit/8))
		attached += "Input:\n" + textutil.Fenced("", strings.TrimRight(c.entry.Asked.Input, "\n")) + "\n\n"
	}
	if cut != [3]bool{} {
		t.noticeOn("cut", "The message is too long for the model's window, so its middle was cut.")
	}
	return attached, nil
}

// takeAim finds the text that the reply will replace, and asks for that.
func (t *running) takeAim(c *composed, q question, files *index.Snapshot, focus *gather.Focus) (err error) {
	masker := t.assistant.masker()
	if c.target, err = q.aim(tool.Env{Files: files, Masker: masker}, focus); err != nil {
		return badTurn("%w", err)
	}
	c.target.OnlyAdds = q.onlyAdds
	masker.Learn(c.target.Draft.Text)
	c.entry.Asked.Target = tool.Digest(masker.Mask(c.target.Old()))
	if t.oldTarget != "" && t.oldTarget != c.entry.Asked.Target {
		return badTurn("that code in %s has changed or moved since: /undo the edit first, or select it again", c.target.Draft.Path)
	} else if size := tokens.Estimate(c.target.Old()); size > min(c.budget.Question, c.budget.Output) {
		return badTurn("%d tokens of %s are too many for this model to rewrite: select less", size, c.target.Draft.Path)
	}
	c.entry.Text += masker.Mask(c.target.Instruction())
	return nil
}

func title(q question, masker *redact.Masker, text string, focus *gather.Focus) string {
	if q.action != "" && focus != nil {
		text = q.action + ": " + focus.Subject()
	}
	return textutil.Brief(cmp.Or(masker.Mask(q.title), text), textutil.TitleLength)
}
