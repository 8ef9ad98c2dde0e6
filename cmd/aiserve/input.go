package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aiserve/assistant"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/workspace"
	"aiserve/cmd/aiserve/console"
)

// silence is how long standard input may stay empty before anything is said of it.
const silence = 2 * time.Second

// addInput gives a turn what is piped in: as its context, or if it has no question, as that.
// With patient, it is read even from a terminal, and waited for whatever it is.
func addInput(ctx context.Context, turn *assistant.Turn, patient bool) error {
	if console.IsTerminal(os.Stdin) && !patient {
		return nil
	}
	text, err := readInput(ctx, patient || turn.Text == "")
	if turn.Text == "" {
		turn.Text = text
	} else if strings.TrimSpace(text) != "" {
		turn.Input = text
	}
	return err
}

func readInput(ctx context.Context, patient bool) (string, error) {
	raw, began, ended := make([]byte, 1), make(chan struct{}), make(chan error, 1)
	go func() {
		n, _ := os.Stdin.Read(raw) // one that cannot be read, as under nohup, is empty
		close(began)
		var rest []byte
		var err error
		if n > 0 {
			rest, err = io.ReadAll(io.LimitReader(os.Stdin, workspace.MaxFileBytes))
		}
		raw = append(raw[:n], rest...)
		ended <- err
	}()
	for silent := time.After(silence); ; {
		select {
		case <-began:
			began, silent = nil, nil
		case <-silent:
			if !patient && leftOpen() {
				log.Print("Standard input is open and silent, so it is passed over. End the command with - to wait for it.")
				return "", nil
			}
			log.Print("Waiting for standard input (add </dev/null if there is none).")
		case <-ctx.Done():
			return "", statusCancelled
		case err := <-ended:
			return textOf(raw, err)
		}
	}
}

func textOf(raw []byte, err error) (string, error) {
	text := workspace.Decode(string(raw))
	switch {
	case err != nil:
		return "", fmt.Errorf("standard input cannot be read: %w", err)
	case len(raw) > workspace.MaxFileBytes:
		return "", fmt.Errorf("standard input may hold %d MB at most", workspace.MaxFileBytes>>20)
	case strings.Contains(text, "\x00"):
		return "", errors.New("standard input is not text")
	case workspace.Lossy(string(raw)):
		notice := workspace.NotUTF8("Standard input")
		log.Print(notice)
		text = strings.TrimSuffix(text, "\n") + "\n" + marker.Note(notice) + "\n"
	}
	return text, nil
}

// leftOpen reports whether standard input comes from the program that started this one, and not
// from a slow command in a pipeline. A shell makes no sockets, and keeps no writing end for itself.
func leftOpen() bool {
	input, err := os.Stdin.Stat()
	if err != nil || input.Mode()&os.ModeSocket != 0 {
		return true
	}
	held, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", os.Getppid()))
	return slices.ContainsFunc(held, func(path string) bool {
		link, _ := os.Lstat(path)
		target, _ := os.Stat(path)
		return link != nil && link.Mode()&0o200 != 0 && target != nil && os.SameFile(target, input)
	})
}
