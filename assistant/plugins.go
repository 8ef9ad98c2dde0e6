package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/command/plugin"
	"aiserve/assistant/config"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

func (a *Assistant) pluginsIn(root string) plugin.Catalog {
	builtin := Commands()
	return plugin.Find(workspace.RealPath(a.Sources().ConfigDir()), root, func(name string) bool {
		return slices.ContainsFunc(builtin, func(c Command) bool { return c.Name == name })
	})
}

func (t *running) plugins() plugin.Catalog { return t.assistant.pluginsIn(t.home.root) }

func commandsWith(plugins plugin.Catalog) []Command {
	commands := Commands()
	for _, p := range plugins.Commands {
		command := Command{Name: p.Name, Arguments: textutil.Brief(p.Arguments, textutil.TitleLength), Summary: summaryOf(p), Action: textutil.Brief(p.Action, textutil.TitleLength)}
		switch {
		case p.Fault != nil:
			command.run = func(*running, context.Context, string) (string, error) { return "", p.Fault }
		case p.Executable:
			command.run = func(t *running, ctx context.Context, argument string) (string, error) {
				return t.runPlugin(ctx, p, plugin.Request{Arguments: argument})
			}
		case p.Edits:
			command.plugin, command.aim = &p, rewrite.AtSelection
		default:
			command.plugin = &p
		}
		commands = append(commands, command)
	}
	return commands
}

func summaryOf(p plugin.Plugin) string {
	if p.Fault != nil {
		return "Cannot be used: " + textutil.Brief(p.Fault.Error(), 4*textutil.TitleLength)
	}
	summary := textutil.Brief(cmp.Or(p.Description, "Run "+filepath.Base(p.Path)), 2*textutil.TitleLength)
	if p.InWorkspace {
		summary += " (from the workspace)"
	}
	return summary
}

// runPlugin runs an executable, then takes what it wants done through the gate.
func (t *running) runPlugin(ctx context.Context, p plugin.Plugin, request plugin.Request) (string, error) {
	env, err := t.toolEnv(ctx)
	if err != nil {
		return "", err
	}
	target := t.selectionFor(env, &request)
	request.Arguments = t.assistant.Mask(request.Arguments)
	reply, err := t.callPlugin(ctx, p, request)
	if err == nil {
		err = t.followPlugin(ctx, env, p, reply, target)
	}
	if err != nil {
		return "", fmt.Errorf("the plugin %s: %w", filepath.Base(p.Path), err)
	}
	return "", nil
}

// selectionFor adds the selection to a request, if there is one that may be sent.
func (t *running) selectionFor(env tool.Env, request *plugin.Request) (target *rewrite.Target) {
	if t.Location == nil {
		return nil
	}
	focus, err := gather.Locate(env.Files, *t.Location)
	if err == nil {
		target, err = rewrite.AtSelection(env, focus)
	}
	if err != nil {
		t.notice("%v.", err)
		return nil
	}
	env.Masker.Learn(focus.Text)
	request.Selection = &plugin.Selection{Path: focus.Path, Line: focus.Line(target.Start) + 1, Text: t.assistant.Mask(target.Old())}
	return target
}

// callPlugin needs no approval where there is a sandbox, since there the program can change nothing.
func (t *running) callPlugin(ctx context.Context, p plugin.Plugin, request plugin.Request) (plugin.Reply, error) {
	program, digest, err := p.Program()
	switch {
	case err != nil:
		return plugin.Reply{}, err
	case p.InWorkspace && !t.assistant.Sources().TrustsPlugin(t.home.root, digest):
		return plugin.Reply{}, errors.New("it is the workspace's own, and is not trusted as it is now: read it, then run /trust or `aiserve trust`")
	case sandbox.Name() == "" && t.mode() == config.ReadOnly:
		return plugin.Reply{}, errReadOnly
	case !t.permitsShell(ctx, tool.Shell{Line: p.Path}, true):
		return plugin.Reply{}, errRefused
	}
	command, err := t.confined(tool.Shell{Line: `"$TMPDIR/aiserve-plugin" <"$TMPDIR/aiserve-request"`})
	if err != nil {
		return plugin.Reply{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	output := &plugin.Output{Stop: stop}
	command.Policy, command.Stdout = command.Policy.ReadOnly(), output
	command.Files = map[string][]byte{"aiserve-plugin": program, "aiserve-request": request.Encode()}
	result, err := sandbox.Run(ctx, command)
	result.Output = textutil.Printable(workspace.Decode(result.Output))
	if err == nil && result.Failed && !output.Overflowed() {
		err = fmt.Errorf("it failed: %s", t.describe(result))
	}
	if err != nil {
		return plugin.Reply{}, err
	} else if strings.TrimSpace(result.Output) != "" {
		t.host.Emit(Event{Type: ToolEvent, Name: "plugin", Output: t.capped(result.Output)})
	}
	return output.Reply()
}

func (t *running) followPlugin(ctx context.Context, env tool.Env, p plugin.Plugin, reply plugin.Reply, target *rewrite.Target) error {
	if text := t.assistant.Mask(textutil.Printable(reply.Text)); text != "" {
		t.say(text, true)
		t.tell(history.Note, fmt.Sprintf("I ran the plugin %s, and it gave:\n%s", p.Name, textutil.Fenced("", t.capped(text))))
	}
	drafts, err := draftsOf(env, reply, target)
	if err != nil {
		return err
	}
	if len(drafts) > 0 {
		if err := t.save(ctx, "", drafts...); err != nil {
			return err
		}
	}
	if reply.Run != "" {
		if err := t.runTyped(ctx, reply.Run); err != nil {
			return err
		}
	}
	if reply.Ask == "" {
		return nil
	}
	return t.ask(ctx, t.withPending(question{text: reply.Ask, gather: mentioning("")}))
}

func draftsOf(env tool.Env, reply plugin.Reply, target *rewrite.Target) (drafts []*tool.Draft, err error) {
	if reply.Replace != nil {
		if target == nil {
			return nil, errors.New("there is no selection for it to replace")
		}
		text, err := env.Unmask(target.Draft, workspace.Decode(*reply.Replace))
		if err != nil {
			return nil, err
		}
		target.Draft.Text = target.Draft.Text[:target.Start] + text + target.Draft.Text[target.End:]
		drafts = append(drafts, target.Draft)
	}
	for _, file := range reply.Files {
		draft, err := env.Draft(file.Path)
		if err == nil {
			draft.Text, err = env.Unmask(draft, workspace.Decode(*file.Content))
		}
		if err != nil {
			return nil, err
		} else if slices.ContainsFunc(drafts, func(d *tool.Draft) bool { return d.Path == draft.Path }) {
			return nil, fmt.Errorf("it changes %s twice", draft.Path)
		}
		drafts = append(drafts, draft)
	}
	return drafts, nil
}
