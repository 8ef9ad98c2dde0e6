package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"aiserve/assistant"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/cmd/aiserve/console"
)

// The exit statuses of a turn that has an answer, but has not succeeded.
const (
	statusIncomplete exitStatus = 3
	statusUnasked    exitStatus = 4
	statusRunFailed  exitStatus = 5
	statusCancelled  exitStatus = 130
)

func (p *program) askCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "ask [FILE[:LINE[-LINE]]] QUESTION",
		Short: "Ask about a place in the code, the workspace, or what is piped in",
		Example: `  aiserve ask cart.go:42 "why can this be negative?"
  aiserve ask cart.go:30-60 /review
  aiserve ask --continue "and on a timeout?"
  go test ./... 2>&1 | aiserve ask "why does this fail?"
  aiserve ask --code "a script that counts lines by language" > count.sh`,
	}
	turnFor := p.conversing(command)
	asJSON := command.Flags().Bool("json", false, "print each event, and then the result, as a line of JSON")
	onlyCode := command.Flags().Bool("code", false, "print only the answer's code, and nothing unless it is complete")
	command.MarkFlagsMutuallyExclusive("json", "code")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, patient := command.Context(), len(args) > 0 && args[len(args)-1] == "-"
		if patient {
			args = args[:len(args)-1]
		}
		turn, err := turnFor(args)
		if err == nil {
			err = addInput(ctx, &turn, patient)
		}
		if err == nil && strings.TrimSpace(turn.Text) == "" {
			err = errors.New("there is no question: write aiserve " + command.Use)
		}
		switch {
		case *asJSON:
			return p.askForJSON(ctx, turn, err)
		case err != nil:
			return err
		case *onlyCode:
			return p.askForCode(ctx, turn)
		}
		return p.ask(ctx, turn)
	}
	return command
}

// ask draws the answer for a person, and gives a pipe its plain text.
func (p *program) ask(ctx context.Context, turn assistant.Turn) error {
	if console.IsTerminal(os.Stdout) {
		return statusOf(console.Show(ctx, p.runner(turn)))
	}
	return statusOf(p.runAt(ctx, turn, &terminal{}))
}

func (p *program) runAt(ctx context.Context, turn assistant.Turn, out *terminal) (assistant.Outcome, error) {
	ctx, out.gone = context.WithCancel(ctx)
	defer out.gone()
	defer out.endLine()
	return p.runner(turn)(ctx, out)
}

func (p *program) runner(turn assistant.Turn) console.Runner {
	return func(ctx context.Context, host event.Host) (assistant.Outcome, error) {
		if p.wrap != nil {
			host = p.wrap(host)
		}
		return p.assistant.Run(ctx, turn, host)
	}
}

func statusOf(outcome assistant.Outcome, err error) error {
	switch {
	case err == nil && outcome.Finish == model.Stop && outcome.Unasked:
		return statusUnasked
	case err == nil && outcome.Finish == model.Stop && outcome.Failed:
		return statusRunFailed
	case err != nil || outcome.Finish == model.Stop:
		return err
	case outcome.Finish == model.Cancelled:
		return statusCancelled
	}
	return statusIncomplete
}
