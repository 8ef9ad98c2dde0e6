package provider

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

const keyCommandTimeout = time.Minute // it may ask for a fingerprint

// runKeyCommand returns the first line that a command prints, as password managers put the password there.
func runKeyCommand(ctx context.Context, known *memory[string], args []string) (string, error) {
	id := strings.Join(args, "\x00")
	if key, ok := known.get(id, probeLifetime); ok {
		return key, nil
	}
	ctx, cancel := context.WithTimeout(ctx, keyCommandTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, _ = os.UserHomeDir()   // not a workspace, whose files many programs would obey
	command.WaitDelay = time.Second / 2 // an agent that it starts may keep its output open
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("key_command %s failed (%w): %.200s", args[0], err, strings.TrimSpace(string(exit.Stderr)))
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fmt.Errorf("key_command could not be run: %w", err)
	}
	line, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	if words := strings.Fields(line); len(words) == 1 {
		known.put(id, words[0])
		return words[0], nil
	}
	return "", fmt.Errorf("key_command %s must print the key alone on its first line", args[0])
}
