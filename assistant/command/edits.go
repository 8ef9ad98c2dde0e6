package command

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/extractors"
)

// writeFile proposes a code block as the whole of a file.
func writeFile(ctx context.Context, env *Env, argument string) (Result, error) {
	block, name, err := pickBlock(env.Session.Log(), argument, func(b edit.Block) bool { return !isShell(b) || strings.Contains(argument, ".sh") })
	if err != nil {
		return Result{}, err
	}
	if name == "" {
		return Result{}, event.BadRequest("write /write PATH")
	}
	files, draft, err := env.draft(ctx, wholePath(name))
	if err != nil {
		return Result{}, err
	}
	return replaceFile(ctx, env, files, draft, block.Code)
}

// replaceFile proposes text as all that a file holds.
func replaceFile(ctx context.Context, env *Env, files tool.Env, draft *tool.Draft, text string) (Result, error) {
	warning := ""
	if draft.Text != "" {
		warning = " It replaces all that the file holds."
	}
	return replaceTarget(ctx, env, files, &rewrite.Target{Draft: draft, Span: extractors.Span{End: len(draft.Text)}}, text, warning)
}

// applyCode proposes the last turn's kept proposal again. With none, it proposes a code block in the place of the
// selection, or of the declaration that the block declares anew. With no block either, it takes an older proposal.
func applyCode(ctx context.Context, env *Env, argument string) (Result, error) {
	s := env.Session
	if id, named := strings.CutPrefix(argument, "proposal "); named {
		s.LoadAll()
		if at := history.Index(s.Log(), strings.TrimSpace(id)); at >= 0 && isKept(s.Log()[at]) {
			return applyProposal(ctx, env, history.Last[history.Proposal](s.Log()[:at+1]))
		}
		return Result{}, event.BadRequest("this conversation keeps no proposal %.40q", id)
	}
	if kept := history.Last[history.Proposal](history.Since[history.Edit](history.Since[history.Question](s.Log()))); isKept(kept) && argument == "" {
		return applyProposal(ctx, env, kept)
	}
	block, _, err := pickBlock(s.Log(), argument, func(b edit.Block) bool { return !isShell(b) })
	if errors.Is(err, errNoBlock) && argument == "" && s.LoadAll() {
		if kept := history.Last[history.Proposal](s.Log()); isKept(kept) {
			return applyProposal(ctx, env, kept)
		}
	}
	if err != nil {
		return Result{}, err
	}
	files, err := env.files(ctx)
	if err != nil {
		return Result{}, err
	}
	target, err := targetFor(env, files, block)
	if err != nil {
		return Result{}, err
	}
	return replaceTarget(ctx, env, files, target, block.Code, "")
}

func isKept(entry history.Entry) bool {
	proposal, ok := entry.(*history.Proposal)
	return ok && proposal.ID != "" && !proposal.Closed
}

// applyProposal proposes a kept edit again. If the user refuses it again, the gate keeps it as a new proposal.
func applyProposal(ctx context.Context, env *Env, kept *history.Proposal) (Result, error) {
	proposed, err := env.Gate.RestoreProposal(kept)
	if err != nil {
		return Result{}, err
	}
	proposed.Warning += tool.ElisionWarning(proposed.Changes)
	result, err := endWithEdit(ctx, env, proposed)
	if err == nil {
		env.Gate.CloseProposal(kept)
	}
	return result, err
}

func targetFor(env *Env, files tool.Env, block edit.Block) (*rewrite.Target, error) {
	if location := env.message.Location; location != nil && location.Range.Start != location.Range.End {
		focus, err := gather.Locate(files.Files, *location)
		if err != nil {
			return nil, err
		}
		return rewrite.AtSelection(files, focus)
	}
	sent := agent.SentSlices(history.Turns(env.Session.Log()), env.Session.Code.Root)
	focus, err := gather.Redeclared(files.Files, sent, readsOf(env.Session, files), block.Code)
	if err != nil {
		return nil, fmt.Errorf("%w: select the code that it replaces, or use /write PATH", err)
	}
	return rewrite.AtSpan(files, focus, focus.Selected)
}

// readsOf tells from the results of tools which code the model has seen.
func readsOf(s *session.Session, files tool.Env) gather.Reads {
	results := map[string][]*history.Result{}
	for _, entry := range history.Since[history.Clear](s.Log()) {
		if result, ok := entry.(*history.Result); ok {
			for path := range result.Read {
				results[path] = append(results[path], result)
			}
		}
	}
	reads, lineNumbers := gather.Reads{}, regexp.MustCompile(`(?m)^\d+\t`)
	for path, own := range results {
		reads[path] = func(text string) bool {
			now, _ := files.Files.Read(path) // A file that cannot be read matches no digest.
			return slices.ContainsFunc(own, func(result *history.Result) bool {
				knowsWhole := result.Read[path] == tool.Digest(now) && slices.Contains(result.Whole, path)
				return knowsWhole || strings.Contains(lineNumbers.ReplaceAllString(result.Text, "")+"\n", s.Masker().Mask(text))
			})
		}
	}
	return reads
}

func replaceTarget(ctx context.Context, env *Env, files tool.Env, target *rewrite.Target, code, warning string) (Result, error) {
	target.Request = history.Last[history.Question](env.Session.Log()).Typed()
	set, next, err := target.Replace(files, code)
	doubt, err := tool.AsWarning(err)
	if err != nil {
		return Result{}, fmt.Errorf("nothing was changed: %w", err)
	}
	if notice := next.RestoredNotice(); notice != "" {
		env.Session.UI.Notice("%s", notice)
	}
	if len(set) == 0 {
		return reply("The file holds that code already.\n")
	}
	return endWithEdit(ctx, env, gate.Edit{Changes: set, Warning: warning + doubt})
}

// saveDrafts proposes drafts that are no model's direct reply, and so cannot be sent back for repair.
func saveDrafts(ctx context.Context, env *Env, warning string, drafts ...*tool.Draft) error {
	set, err := tool.Finish(drafts...)
	doubt, err := tool.AsWarning(err)
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	if len(set) == 0 {
		env.Session.UI.Notice("Nothing was changed: %s holds that text already.", drafts[0].Path)
		return nil
	}
	return env.Gate.Offer(ctx, gate.Edit{Changes: set, Warning: warning + doubt}, env.outputLimit())
}

// endWithEdit ends a command by proposing an edit. The gate tells the user what became of the edit, unless the mode forbids it.
func endWithEdit(ctx context.Context, env *Env, proposed gate.Edit) (Result, error) {
	if err := env.Gate.Offer(ctx, proposed, env.outputLimit()); errors.Is(err, gate.ErrReadOnly) {
		return Result{}, err
	}
	return Result{}, nil
}
