package tool

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"aiserve/assistant/gate"
)

// maxTimeoutSeconds bounds the time limit that the model may ask for.
const maxTimeoutSeconds = 3600

type runArguments struct {
	Command    string `json:"command"`
	Network    bool   `json:"network,omitempty" jsonschema:"Ask for network access"`
	Background bool   `json:"background,omitempty" jsonschema:"Keep it running. Later commands reach its ports"`
	Timeout    int    `json:"timeout,omitempty" jsonschema:"In seconds"`
}

func runDescription() string {
	if runtime.GOOS == "windows" {
		return "Run one line of cmd.exe in the workspace's root."
	}
	return "Run a shell command in the workspace's root, in a sandbox. Its children end with it."
}

func run(_ context.Context, env Env, arguments runArguments) (Plan, error) {
	line := strings.TrimSpace(arguments.Command)
	if line == "" {
		return Plan{}, errors.New(`"command" is missing`)
	}
	if arguments.Timeout < 0 || arguments.Timeout > maxTimeoutSeconds {
		return Plan{}, fmt.Errorf(`"timeout" is in seconds, and may be %d at most`, maxTimeoutSeconds)
	}
	timeout := time.Duration(arguments.Timeout) * time.Second
	return Plan{Effect: gate.Command{Line: line, Network: arguments.Network, Background: arguments.Background, Timeout: timeout, OutputLimit: env.Limit}}, nil
}
