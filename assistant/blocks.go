package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/command/plugin"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// block picks a code block: one written out in the argument, else the one of the last answer
// that the argument's last word numbers, else the only one there that suits. It returns the
// rest of the argument too.
func (t *running) block(argument string, suits func(edit.Block) bool) (edit.Block, string, error) {
	if given := edit.Blocks(argument); len(given) == 1 && given[0].Unclosed == "" {
		return given[0], strings.TrimSpace(argument[:given[0].Start]), nil
	}
	last := lastReply(t.entries)
	blocks := edit.Blocks(workspace.Decode(last.Text))
	if last.Finish != model.Stop && len(blocks) > 0 && blocks[len(blocks)-1].Unclosed != "" {
		return edit.Block{}, "", errors.New("the last answer was cut off inside a code block")
	}
	if rest, n, numbered := cutNumber(argument); numbered {
		if n < 1 || n > len(blocks) || blocks[n-1].Unclosed != "" {
			return edit.Block{}, "", fmt.Errorf("the last answer has no complete code block %d", n)
		}
		return blocks[n-1], rest, nil
	}
	blocks = slices.DeleteFunc(blocks, func(b edit.Block) bool { return b.Unclosed != "" || strings.TrimSpace(b.Code) == "" || !suits(b) })
	if len(blocks) == 0 {
		return edit.Block{}, "", errors.New("the last answer has no code block that this takes")
	} else if len(blocks) > 1 {
		return edit.Block{}, "", fmt.Errorf("the last answer has %d code blocks that this could mean: add the number of one, counting from 1", len(blocks))
	}
	return blocks[0], argument, nil
}

// cutNumber takes a last word that is a number off an argument.
func cutNumber(argument string) (rest string, n int, found bool) {
	at := strings.LastIndexByte(argument, ' ') + 1
	n, err := strconv.Atoi(argument[at:])
	if err != nil {
		return argument, 0, false
	}
	return strings.TrimSpace(argument[:at]), n, true
}

func isShell(b edit.Block) bool {
	return slices.Contains([]string{"sh", "bash", "shell", "zsh", "console"}, b.Language)
}

func isSQL(b edit.Block) bool { return strings.Contains(b.Language, "sql") }

// Runnable reports whether /run takes a block, in the workspace of a location.
func (a *Assistant) Runnable(editor workspace.Editor, location *workspace.Location, b edit.Block) bool {
	return runnable(a.pluginsIn(a.Home(editor, location)), b)
}

func runnable(plugins plugin.Catalog, b edit.Block) bool {
	_, processed := plugins.Processors[b.Language]
	return isShell(b) || isSQL(b) || processed
}

// write proposes a code block as the whole of a file.
func (t *running) write(ctx context.Context, argument string) (string, error) {
	block, name, err := t.block(argument, func(b edit.Block) bool { return !isShell(b) || strings.Contains(argument, ".sh") })
	if err != nil {
		return "", err
	} else if name == "" {
		return "", badTurn("write /write PATH")
	}
	env, err := t.toolEnv(ctx)
	if err != nil {
		return "", err
	}
	draft, err := env.Draft(strings.Trim(name, `"`))
	if err != nil {
		return "", err
	}
	warning := ""
	if draft.Text != "" {
		warning = " It replaces all that the file holds."
	}
	return t.put(ctx, env, &rewrite.Target{Draft: draft, Span: extractors.Span{End: len(draft.Text)}}, block.Code, warning)
}

// apply proposes the kept proposal again, or else a code block in the place of the selection
// or of the declaration that it declares anew.
func (t *running) apply(ctx context.Context, argument string) (string, error) {
	for _, entry := range slices.Backward(t.entries) {
		if entry.Kind == history.Proposal && argument == "" {
			set, err := t.restore(entry)
			if err != nil {
				return "", err
			}
			return t.offered(ctx, set, "")
		} else if entry.Kind == history.Question || entry.Kind == history.Edit {
			break
		}
	}
	block, _, err := t.block(argument, func(b edit.Block) bool { return !isShell(b) })
	if err != nil {
		return "", err
	}
	env, err := t.toolEnv(ctx)
	if err != nil {
		return "", err
	}
	target, err := t.placeFor(env, block)
	if err != nil {
		return "", err
	}
	return t.put(ctx, env, target, block.Code, "")
}

func (t *running) placeFor(env tool.Env, block edit.Block) (*rewrite.Target, error) {
	if t.Location != nil && t.Location.Range.Start != t.Location.Range.End {
		focus, err := gather.Locate(env.Files, *t.Location)
		if err != nil {
			return nil, err
		}
		return rewrite.AtSelection(env, focus)
	}
	focus, err := gather.Redeclared(env.Files, slicesIn(history.Turns(t.entries), t.code.root), block.Code)
	if err != nil {
		return nil, fmt.Errorf("%w: select the code that it replaces, or use /write PATH", err)
	}
	return rewrite.AtSpan(env, focus, focus.Selected)
}

func (t *running) put(ctx context.Context, env tool.Env, target *rewrite.Target, code, warning string) (string, error) {
	set, _, err := target.Replace(env, code)
	doubt, err := asWarning(err)
	if err != nil {
		return "", fmt.Errorf("nothing was changed: %w", err)
	} else if len(set) == 0 {
		return "The file holds that code already.\n", nil
	}
	return t.offered(ctx, set, warning+doubt)
}

// asWarning leaves it to the user whether an edit may add a syntax error. Other errors stay errors.
func asWarning(err error) (string, error) {
	if _, broken := errors.AsType[*tool.SyntaxError](err); broken {
		return " But " + err.Error(), nil
	}
	return "", err
}

// offered ends a command whose outcome the gate has told the user of, unless the mode forbade it.
func (t *running) offered(ctx context.Context, set edit.Set, warning string) (string, error) {
	if err := t.offer(ctx, set, warning); errors.Is(err, errReadOnly) {
		return "", err
	}
	return "", nil
}
