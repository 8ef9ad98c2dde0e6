package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
)

// composition is a question with its code and its earlier turns, fitted to one model's window.
type composition struct {
	question *history.Question
	past     prompt.Past
	dropped  int // how many turns went with the last question and no longer fit
	budget   prompt.Budget
	slices   []slice.Slice   // includes those that earlier turns have sent
	target   *rewrite.Target // nil unless the reply will replace code
	rules    fileRules

	// withoutMatches is the question's context without its code, if that was only found by its words.
	// A turn that needs a summary has long since read what it needs.
	withoutMatches *string
}

// composer builds the composition of a request.
type composer struct {
	session   *session.Session
	request   Request
	log       []history.Entry // the entries before the question
	canSearch bool            // the model has tools
}

// compose fits the request into what tools leave of a model's window.
func (c composer) compose(ctx context.Context, endpoint provider.Endpoint, tools []tool.Tool) (composition, error) {
	s := c.session
	c.canSearch = len(tools) > 0
	for _, text := range s.Settings().Notices {
		s.UI.NoticeOnce(text)
	}
	files, focus, err := c.locate(ctx)
	if err != nil {
		return composition{}, err
	}
	result := composition{budget: budgetFor(s.Settings(), c.log, endpoint)}
	result.budget.Input -= tokensOfTools(tools)
	question, attached, err := c.fitQuestion(result.budget.Question)
	if err == nil && c.request.Rewrite != nil {
		result.target, err = c.addTarget(question, files, focus, result.budget)
	}
	if err != nil {
		return composition{}, err
	}

	summary, recent := history.Summarised(c.log)
	carried := prompt.Carried(recent, endpoint.Window)
	result.rules = loadFileRules(s, files.View, result.budget.Rules)
	result.past.System = systemPrompt(s, result.rules.home, tools, result.budget.Rules)
	if c.request.History == WithEarlierTurns {
		result.past.Summary, _ = tokens.Shorten(summary.Text, result.budget.Input/4)
	}
	room := result.budget.Input - result.past.Tokens() - tokens.OfMessages([]model.Message{{Text: attached + question.Text, Images: question.Images}})
	gathered, ruleText := c.gatherWithRules(ctx, files, focus, &result, carried, room)
	if c.request.History == WithEarlierTurns {
		result.dropped, carried = len(carried)-len(result.past.Turns), result.past.Turns
	}

	question.Title, question.Root, question.Roots = c.title(question.Text, focus), s.Code.Root, s.OtherRoots()
	opening := changedReads(files, result.past.Turns) + ruleText
	question.Context = opening + gathered.Text + attached
	if gathered.OnlyMatches {
		result.withoutMatches = new(opening + attached)
	}
	question.Slices = slices.DeleteFunc(slices.Clone(gathered.Slices), func(each slice.Slice) bool { return each.Earlier })
	question.Earlier = slices.DeleteFunc(slices.Clone(gathered.Slices), func(each slice.Slice) bool { return !each.Earlier })
	question.Kept, question.Window, question.Since = len(carried), endpoint.Window, c.oldestNeeded(summary, carried)
	result.question, result.slices = question, gathered.Slices
	return result, nil
}

// locate opens the workspace and reads the selection. A free question goes on without a selection that cannot be sent.
func (c composer) locate(ctx context.Context) (*index.Snapshot, *gather.Focus, error) {
	s, location := c.session, c.request.Code.Location
	if location == nil && c.request.Rewrite != nil {
		return nil, nil, event.BadRequest("there is no cursor or selection to rewrite")
	}
	files, err := c.snapshot(ctx)
	if err != nil || location == nil {
		return files, nil, err
	}
	focus, err := gather.Locate(files, *location)
	if err == nil {
		return files, focus, nil
	}
	if c.request.Action != "" || c.request.Rewrite != nil {
		return nil, nil, event.BadRequest("%w", err)
	}
	s.UI.NoticeOn("location", err.Error()+".")
	if s.Code == s.Home || s.Editor.RootOf(s.Code.Root) != "" {
		return files, nil, nil
	}
	s.SetLocation(nil) // The folder around a stray file is not searched in that file's place.
	files, err = c.snapshot(ctx)
	return files, nil, err
}

// snapshot lets the index catch up first, if the request needs the index.
func (c composer) snapshot(ctx context.Context) (*index.Snapshot, error) {
	project := c.session.Code
	view, err := c.session.ViewOf(c.request.Code.Editor, project.Root)
	if err != nil {
		return nil, err
	}
	if !c.request.needsIndex() {
		return project.Index.Peek(ctx, view), nil
	}
	return project.Index.Snapshot(ctx, view), nil
}

// gatherWithRules divides room between code, the rules for that code and earlier turns. It puts the
// turns that fit in result. Only the code shows which rules hold, so if they do not fit it gathers again.
func (c composer) gatherWithRules(ctx context.Context, files *index.Snapshot, focus *gather.Focus, result *composition, turns []history.Turn, room int) (gathered gather.Context, ruleText string) {
	if c.request.History == Standalone {
		turns = nil
	}
	unspent := result.rules
	for _, reserved := range []int{0, unspent.left} {
		share := max(0, room-reserved) * 9 / 10
		wanted := c.request.gatherRequest(focus, min(result.budget.Context, share))
		wanted.Extra = max(0, min(result.budget.Extended, share)-wanted.Budget)
		wanted.CanSearch, wanted.BudgetChosen = c.canSearch, c.session.Settings().ContextTokensSet
		gathered, result.past.Turns = c.gatherCode(ctx, files, wanted, turns, room-reserved)
		result.rules = unspent
		ruleText = result.rules.take(c.filesInHand(focus, *result, gathered), func() []model.Message { return result.past.Messages("", true) })
		if ruleText == "" || tokens.Estimate(gathered.Text+ruleText)+(prompt.Past{Turns: result.past.Turns}).Tokens() <= room {
			break
		}
	}
	return gathered, ruleText
}

// gatherCode divides room between code and earlier turns, and returns the turns that fit. A slice
// is left out only if the turn that carried it stays, so dropping turns means gathering again.
func (c composer) gatherCode(ctx context.Context, files *index.Snapshot, wanted gather.Request, turns []history.Turn, room int) (gather.Context, []history.Turn) {
	for {
		wanted.Earlier, wanted.OwnEdits = SentSlices(turns, c.session.Code.Root), ownEdits(turns)
		gathered := gather.Gather(ctx, files, c.session.Masker(), wanted)
		kept := prompt.Trim(turns, room-tokens.Estimate(gathered.Text))
		if len(kept) == len(turns) {
			for _, text := range gathered.Notices {
				c.session.UI.NoticeOn(text, text)
			}
			return gathered, turns
		}
		turns = kept
	}
}

// oldestNeeded returns the ID of the first entry that a request with this summary and these turns needs, or "".
func (c composer) oldestNeeded(summary *history.Summary, turns []history.Turn) string {
	for _, entry := range c.log {
		if id := entry.Head().ID; id == summary.ID || len(turns) > 0 && id == turns[0].Question.ID {
			return id
		}
	}
	return ""
}

// changedReads tells the model which of the files that its tools have shown it are different now.
func changedReads(files *index.Snapshot, turns []history.Turn) string {
	digests := map[string]string{}
	for _, turn := range turns {
		for _, step := range turn.Steps {
			if result, ok := step.(*history.Result); ok {
				maps.Copy(digests, result.Read)
			}
		}
	}
	maps.DeleteFunc(digests, func(name, digest string) bool {
		text, _ := files.Read(name) // A file that is gone has changed.
		return tool.Digest(text) == digest
	})
	if len(digests) == 0 {
		return ""
	}
	return fmt.Sprintf("(These files have changed since you read or wrote them, so read them again if they matter: %s.)\n\n",
		strings.Join(slices.Sorted(maps.Keys(digests)), ", "))
}

// SentSlices lists the slices of one root that some turns have sent.
func SentSlices(turns []history.Turn, root string) (sent []slice.Slice) {
	for _, turn := range turns {
		if turn.Question.Root == root {
			_, held := turn.Context()
			sent = append(sent, held...)
		}
	}
	return sent
}
