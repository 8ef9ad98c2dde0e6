package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/command/plugin"
	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Plugins finds the user's plugins and those of a root. It runs nothing.
func Plugins(sources config.Sources, root string) plugin.Catalog {
	commands := builtin()
	return plugin.Find(workspace.RealPath(sources.ConfigDir()), root, func(name string) bool {
		return slices.ContainsFunc(commands, func(command Command) bool { return command.Name == name })
	})
}

func pluginCommand(p plugin.Plugin) Command {
	command := Command{
		Name: p.Name, Arguments: textutil.Brief(p.Arguments, textutil.TitleLength),
		Summary: summaryOf(p), Action: textutil.Brief(p.Action, textutil.TitleLength),
	}
	command.run = func(ctx context.Context, env *Env, argument string) (Result, error) {
		if p.Fault != nil {
			return Result{}, p.Fault
		}
		if p.Executable {
			return runPlugin(ctx, env, p, plugin.Request{Arguments: argument})
		}
		if err := withheld(env.Session.Projects, env.Session.Home.Root, p); err != nil {
			return Result{}, err
		}
		request := promptRequest(env, command, p.Question(argument), argument)
		if p.Format == plugin.Skill {
			folder, _ := workspace.Relative(env.Session.Home.Root, filepath.Dir(p.Path))
			request.Text += fmt.Sprintf("\n\n(These instructions come from the folder %s, where the files that they name are.)", folder)
		}
		request.Model = p.Model
		if p.Edits {
			request.Rewrite = &agent.Rewrite{Aim: rewrite.AtSelection, Purpose: gather.WritingCode, Instruction: request.Text}
		}
		return askAboutSelection(ctx, env, request)
	}
	return command
}

// withheld says why a workspace's prompt must not be sent. A prompt that git ignores may be, since
// people keep their personal commands that way.
func withheld(projects *session.Projects, root string, p plugin.Plugin) error {
	if !p.InWorkspace || p.Executable {
		return nil
	}
	view, err := projects.View(workspace.Editor{}, root)
	if err != nil {
		return err
	}
	name, _ := workspace.Relative(root, p.Path)
	if err := view.Confidentiality(name, false); err != nil {
		return fmt.Errorf("%s cannot be sent: %w", name, err)
	}
	return nil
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
func runPlugin(ctx context.Context, env *Env, p plugin.Plugin, request plugin.Request) (result Result, err error) {
	files, err := env.files(ctx)
	if err != nil {
		return Result{}, err
	}
	target := addSelection(env, files, &request)
	wanted, err := callPlugin(ctx, env, p, request)
	if err == nil {
		result, err = followPlugin(ctx, env, files, p, wanted, target)
	}
	if err != nil {
		return Result{}, fmt.Errorf("the plugin %s: %w", filepath.Base(p.Path), err)
	}
	return result, nil
}

// addSelection adds the selection to a request, if there is a selection that may be sent.
func addSelection(env *Env, files tool.Env, request *plugin.Request) (target *rewrite.Target) {
	if env.message.Location == nil {
		return nil
	}
	focus, err := gather.Locate(files.Files, *env.message.Location)
	if err == nil {
		target, err = rewrite.AtSelection(files, focus)
	}
	if err != nil {
		env.Session.UI.Notice("%v.", err)
		return nil
	}
	files.Masker.Learn(focus.Text)
	request.Selection = &plugin.Selection{Path: focus.Path, Line: focus.Line(target.Start) + 1, Text: target.Old()}
	return target
}

func callPlugin(ctx context.Context, env *Env, p plugin.Plugin, request plugin.Request) (plugin.Reply, error) {
	s := env.Session
	program, digest, err := p.Program()
	if err != nil {
		return plugin.Reply{}, err
	}
	if p.InWorkspace && !s.Projects.Sources().TrustsPlugin(s.Home.Root, digest) {
		return plugin.Reply{}, errors.New("it is the workspace's own, and is not trusted as it is now: read it, then run /trust or `aiserve trust`")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	output := &plugin.Output{Stop: stop}
	result, err := env.Gate.Execute(ctx, gate.Plan{Effect: gate.Plugin{
		Path: p.Path, Program: program, Input: request.Encode(s.Masker().Mask), Stdout: output, OutputLimit: env.outputLimit(),
	}})
	if err != nil {
		return plugin.Reply{}, err
	}
	if result.Failed && !output.Overflowed() {
		return plugin.Reply{}, fmt.Errorf("it failed: %s", result.Text)
	}
	if strings.TrimSpace(result.Output) != "" {
		s.UI.StartStep("plugin", p.Name).End(event.Done, s.CapOutput(result.Output, env.outputLimit()))
	}
	return output.Reply()
}

func followPlugin(ctx context.Context, env *Env, files tool.Env, p plugin.Plugin, wanted plugin.Reply, target *rewrite.Target) (Result, error) {
	s := env.Session
	if text := textutil.Printable(wanted.Text); text != "" {
		s.UI.Say(text)
		s.AppendNote(fmt.Sprintf("I ran the plugin %s, and it gave:\n%s", p.Name, textutil.Fenced("", s.CapOutput(text, env.outputLimit()))))
	}
	drafts, err := draftsOf(files, wanted, target)
	if err == nil && len(drafts) > 0 {
		err = saveDrafts(ctx, env, "", drafts...)
	}
	if err == nil && wanted.Run != "" {
		_, err = runLine(ctx, env, gate.Command{Line: wanted.Run})
	}
	if err != nil || wanted.Ask == "" {
		return Result{}, err
	}
	request := env.aboutSelection(wanted.Ask)
	request.Code.Search = agent.MentionsOnly // Only the user can mention code.
	return env.answer(ctx, withPending(s, request))
}

func draftsOf(env tool.Env, wanted plugin.Reply, target *rewrite.Target) (drafts []*tool.Draft, err error) {
	if wanted.Replace != nil {
		if target == nil {
			return nil, errors.New("there is no selection for it to replace")
		}
		text, err := env.Unmask(target.Draft, workspace.Decode(*wanted.Replace))
		if err != nil {
			return nil, err
		}
		target.Draft.Text = target.Draft.Text[:target.Start] + text + target.Draft.Text[target.End:]
		drafts = append(drafts, target.Draft)
	}
	for _, file := range wanted.Files {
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
