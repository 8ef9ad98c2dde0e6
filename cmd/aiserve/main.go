// Command aiserve is an AI coding assistant for any LSP editor, and for the terminal.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"aiserve/assistant"
	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/support/spelling"
	"aiserve/assistant/support/textutil"
	"aiserve/lsp"
)

func main() {
	sandbox.Init()
	log.SetPrefix("aiserve: ")
	log.SetFlags(0)
	// A reader that has gone must not kill the process before the history is saved.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	var program program
	err := program.command().ExecuteContext(ctx)
	stop()
	if program.assistant != nil {
		for _, jobs := range program.assistant.Jobs().Running() {
			for _, job := range jobs {
				log.Printf("Job %d (%s) is stopped, since no job outlives aiserve.", job.ID, textutil.Brief(job.Command, textutil.TitleLength))
			}
		}
		program.assistant.Close()
	}
	if status, quiet := errors.AsType[exitStatus](err); quiet {
		os.Exit(int(status))
	} else if err != nil {
		log.Fatal(textutil.Printable(err.Error()))
	}
}

// exitStatus ends the program when the reason has been printed already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// program is what every subcommand shares.
type program struct {
	assistant *assistant.Assistant
	root      string
	wrap      func(event.Host) event.Host // stands between each turn and its host, if set
}

func (p *program) command() *cobra.Command {
	var stdio bool
	sources := config.Sources{Getenv: os.Getenv, Flags: map[string]any{}}
	settingFlags := map[string]string{
		"base-url": "an OpenAI-compatible server, such as http://localhost:11434/v1", "model": "the model's name",
		"context-tokens": "the budget for the code sent with one question", "mode": "what needs approval: read-only, approve, accept-edits or auto",
	}
	root := &cobra.Command{
		Use: "aiserve", Short: "An AI coding assistant for any LSP editor, and for the terminal", Version: version(),
		SilenceUsage: true, SilenceErrors: true,
		PersistentPreRun: func(command *cobra.Command, _ []string) {
			for name := range settingFlags {
				sources.Flags[strings.ReplaceAll(name, "-", "_")] = command.Flag(name).Value.String()
			}
			p.assistant = assistant.New(sources)
		},
		RunE: func(command *cobra.Command, _ []string) error {
			if !stdio {
				return command.Help()
			}
			if !lsp.Serve(command.Context(), os.Stdin, os.Stdout, p.assistant, command.Version) {
				return exitStatus(1)
			}
			return nil
		},
	}
	root.Flags().BoolVar(&stdio, "stdio", false, "serve an editor over the Language Server Protocol")
	root.Flags().Int("clientProcessId", 0, "")
	root.Flag("clientProcessId").Hidden = true // VS Code's client adds it

	flags := root.PersistentFlags()
	flags.StringVar(&sources.EnvFile, "env-file", "", "read variables from this `file`, after aiserve's own .env")
	flags.StringVar(&p.root, "root", "", "the workspace `folder` (default: the project around the current one)")
	for name, usage := range settingFlags {
		flags.String(name, "", usage)
	}
	root.SetFlagErrorFunc(withNearestFlag)
	p.completeFlag(root, "model", p.models)
	p.completeFlag(root, "mode", modes)
	cobra.CheckErr(root.MarkPersistentFlagDirname("root"))
	root.AddCommand(slices.Concat([]*cobra.Command{p.chatCommand(), p.askCommand(), p.serveCommand()}, p.protocolCommands(), p.jobCommands(), p.inspectCommands())...)
	return root
}

// oneArgument refuses more than that, and shows how the command is written.
func oneArgument(required bool) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) > 1 || required && len(args) == 0 {
			return errors.New("write aiserve " + command.Use)
		}
		return nil
	}
}

func withNearestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	if nearest := spelling.Nearest("--"+unknown.GetSpecifiedName(), names); nearest != "" {
		return fmt.Errorf("%w: did you mean %s?", err, nearest)
	}
	return err
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
