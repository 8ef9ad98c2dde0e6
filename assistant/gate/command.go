package gate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/job"
	"aiserve/assistant/gate/rules"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/session"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Command runs a shell command in the sandbox.
type Command struct {
	Line        string
	Network     bool
	Background  bool          // it goes on as a job of the conversation
	Variables   []string      // NAME=value, for its environment
	Timeout     time.Duration // zero means the run_timeout setting
	Configured  bool          // the user's settings name it, so in a sandbox it needs no approval
	Typed       bool          // the user has given it with /run
	OutputLimit int           // the most tokens of output in the result's text
}

func (c Command) authorize(ctx context.Context, g *Gate, approver *approver) (action, error) {
	if pattern := rulesOf(g.session).DeniesCommand(c.Line, c.Network); pattern != "" {
		return nil, errDenied(pattern)
	}
	restored, secrets, err := restoreSecrets(g.session.Masker(), c.Line)
	if err != nil {
		return nil, err
	}
	if !c.approved(ctx, approver) {
		return nil, ErrRefused
	}
	if len(secrets) > 0 && !approver.confirm(ctx, fmt.Sprintf("Give that command the REAL VALUE of the secret %s?", strings.Join(secrets, ", ")), "Give the secret", "Refuse") {
		return nil, fmt.Errorf("%w for giving the command a secret: to keep a secret in a file, change that file with an edit", ErrRefused)
	}
	return func(ctx context.Context, call *session.ToolCall) (Result, error) {
		s := g.session
		command, err := c.confine(s)
		if err = cmp.Or(g.checkRoot(s.Code.Root), err); err != nil {
			return Result{}, err
		}
		command.Scratch, _ = s.Home.Journal.ScratchDir(s.ID) // Without it, the temporary folders last for one command.
		command.Line = restored
		if command.Loopback, err = g.jobs.sharedLoopback(ctx, c.Background && !c.Network); err != nil {
			return Result{}, err
		}
		run := c.run
		if c.Background {
			run = c.startJob
		}
		result, err := g.watched(ctx, approver, func() (Result, error) { return run(ctx, g, call, command) })
		if len(result.rewritten) > 0 {
			result.Text += g.applyRewritten(ctx, result.rewritten, approver.asked)
		}
		return result, err
	}, nil
}

func (c Command) approved(ctx context.Context, approver *approver) bool {
	key := strings.Join(append([]string{c.Line}, c.Variables...), "\x00")
	verb := "Run"
	if c.Background {
		verb, key = "Keep running", key+"\x00\x00background"
	}
	switch s := approver.session; {
	case sandbox.Name() == "":
		how := " with NO SANDBOX, with all your rights and the network"
		if sandbox.Partial() {
			how = " with ONLY A PARTIAL SANDBOX, with the network and the workspace's secrets and .git"
		}
		question := c.question(s, verb+how)
		question.Options = event.YesOrNo("Run", "Refuse")
		return approver.ask(ctx, question).Choice == event.Yes
	case len(c.Variables) == 0 && rulesOf(s).AllowsCommand(c.Line, c.Network):
		return true
	case c.Network:
		return approver.allow(ctx, c.question(s, verb+" in the sandbox, WITH THE NETWORK"), "network\n"+key)
	case c.Configured || s.Mode() == config.Auto:
		return true
	}
	question := c.question(approver.session, verb+" in the sandbox")
	question.Routine = true
	return approver.allow(ctx, question, "sandbox\n"+key)
}

// question asks about the command below a heading.
func (c Command) question(s *session.Session, heading string) event.Approval {
	variables := ""
	for _, variable := range c.Variables {
		name, value, _ := strings.Cut(variable, "=")
		// The value is masked before it is quoted, because quoting could disguise a secret.
		variables += fmt.Sprintf("; with %s=%q", name, s.Masker().Mask(value))
	}
	return event.Approval{Question: heading + ": " + textutil.VerbatimLines(c.Line) + variables, Heading: heading + variables + ":", Command: c.Line}
}

func (c Command) run(ctx context.Context, g *Gate, call *session.ToolCall, command sandbox.Command) (Result, error) {
	var log job.Log
	command.Live = &log
	started := time.Now()
	command.StillUnsaved = func(path string) bool { return g.stillUnsaved(command.Policy.Root, path, started) }
	stopShowing := g.showLive(call, &log)
	ended, err := sandbox.Run(ctx, command)
	stopShowing()
	if err != nil {
		return Result{}, err
	}
	if len(command.Policy.Unsaved) > 0 && !sandbox.ShowsUnsaved() {
		ended.Ending += "; it did not see the editor's unsaved changes, so ask the user to save"
	}
	ended.Notes = append(ended.Notes, g.jobs.news(true)...)
	result := c.describe(g.session, ended)
	result.displaced = displacedTexts(command.Policy, ended.Displaced)
	return result, nil
}

func rulesOf(s *session.Session) rules.Rules {
	return rules.Rules{Allow: s.Settings().Allow, Deny: s.Settings().Deny}
}

func errDenied(pattern string) error {
	return fmt.Errorf("%w by the pattern %q in the deny setting", ErrRefused, pattern)
}

// confine prepares the command for the workspace's sandbox.
func (c Command) confine(s *session.Session) (sandbox.Command, error) {
	policy, err := policyFor(s, s.Code.Root)
	environment := slices.Concat(Environment(s.Projects.Secrets), c.Variables, []string{"HOME=" + s.Projects.UserHome()})
	return sandbox.Command{Line: c.Line, Network: c.Network, Typed: c.Typed, Timeout: cmp.Or(c.Timeout, s.Settings().RunTimeout), Env: environment, Policy: policy}, err
}

// policyFor says what a command in root may see at this moment. It has the secrets that it hides masked too.
func policyFor(s *session.Session, root string) (sandbox.Policy, error) {
	view, err := s.ViewOf(s.EditorNow(), root)
	if err != nil {
		return sandbox.Policy{}, err
	}
	sources, home := s.Projects.Sources(), s.Projects.UserHome()
	policy, err := sandbox.PolicyFor(view, home, sources.Getenv, sources.ConfigDir(), sources.StateDir())
	err = cmp.Or(err, policy.Allow(s.Settings().SandboxReadable, s.Settings().SandboxWritable))
	if sources.EnvFile != "" {
		named, _ := filepath.Abs(sources.EnvFile) // The settings were read from it, so it has a path.
		policy.Hidden = append(policy.Hidden, workspace.RealPath(named))
	}
	for _, path := range policy.Hidden {
		s.Projects.Secrets.LearnEnvFile(path)
	}
	return policy, err
}

// describe fits a command's output to what the model can take.
func (c Command) describe(s *session.Session, ended sandbox.Result) Result {
	output := s.MaskOutput(textutil.Printable(workspace.Decode(ended.Output)))
	text := fmt.Sprintf("%s\n(%s)", strings.TrimRight(s.CapOutput(output, c.OutputLimit), "\n"), ended.Ending)
	if workspace.Lossy(ended.Output) {
		notice := workspace.NotUTF8("The command's output")
		s.UI.NoticeOn(notice, notice)
		text = marker.Note(notice) + "\n" + text
	}
	for _, note := range ended.Notes {
		text += "\n" + s.Masker().Mask(textutil.Printable(note))
	}
	return Result{Text: strings.TrimLeft(text, "\n"), Output: output, Ending: ended.Ending, Failed: ended.Failed, rewritten: ended.Rewritten}
}

// Environment returns the user's environment without its secrets, for the programs that aiserve starts.
func Environment(secrets *session.Secrets) []string { return sandbox.Scrub(os.Environ(), secrets.Mask) }
