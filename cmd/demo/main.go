// Command demo gets a real answer about this repository's own code. It uses the model that
// aiserve would, or with none runs a small open model on this computer for the one question.
// Its arguments, if any, are those of "aiserve ask".
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/provider"
)

const defaultQuestion = "What does @prompt.Trim do, and why does it drop more turns than it has to?"

func main() {
	log.SetPrefix("demo: ")
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		args = []string{defaultQuestion}
	}
	log.Print("building bin/aiserve")
	if err := attached(ctx, "go", "build", "-o", "bin/", "./cmd/aiserve").Run(); err != nil {
		return err
	}
	ask := attached(ctx, filepath.Join("bin", "aiserve"), append([]string{"ask"}, args...)...)
	ask.Stdout = os.Stdout

	settings, err := config.Sources{Getenv: os.Getenv}.Load("")
	if err == nil {
		_, err = new(provider.Finder).Find(ctx, settings, "")
	}
	if errors.Is(err, provider.ErrNoModel) {
		address, stop, err := startLocalModel(ctx)
		if err != nil {
			return err
		}
		defer stop()
		// A small model on a few cores reads about a hundred tokens a second, and tools only confuse it.
		ask.Env = append([]string{"AISERVE_CONTEXT_TOKENS=1000", "AISERVE_TEMPERATURE=0.2", "AISERVE_TOOLS=false"}, append(os.Environ(), "AISERVE_BASE_URL="+address)...)
	} else if err != nil {
		return err
	}
	log.Printf("aiserve ask %q\n\n", strings.Join(args, " "))
	return ask.Run()
}

// attached is a command whose output the user sees, apart from the answer.
func attached(ctx context.Context, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, name, args...)
	command.Stdout, command.Stderr = os.Stderr, os.Stderr
	return command
}
