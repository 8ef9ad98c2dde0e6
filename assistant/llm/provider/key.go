package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/provider/preset"
)

const keyCommandTimeout = time.Minute // it may ask for a fingerprint

// keyedProviders lists the hosted providers that have a key, or a table with their own name.
func (s *search) keyedProviders() (names []string) {
	for _, credential := range s.Credentials {
		// A table may have taken the provider's name for something else.
		named, taken := s.Models[credential.Provider]
		if credential.Key != "" && !slices.Contains(names, credential.Provider) && (!taken || named.Provider == credential.Provider) {
			names = append(names, credential.Provider)
		}
	}
	for _, each := range preset.All {
		if each.Hosted() && s.Models[each.Name].Provider == each.Name && !slices.Contains(names, each.Name) {
			names = append(names, each.Name)
		}
	}
	return names
}

// withOwnKey adds the key that belongs to the endpoint's address, if there is one.
func (s *search) withOwnKey(e Endpoint, otherSource string) Endpoint {
	e.keySource = cmp.Or(preset.At(e.BaseURL).KeyVariable, otherSource)
	for _, credential := range append([]config.Credential{s.credential(e.settings.Provider)}, s.Credentials...) {
		if credential.BaseURL == e.BaseURL || credential.BaseURL == e.BaseURL+"/v1" {
			e.settings.Key, e.keySource = credential.Key, credential.Variable
			break
		}
	}
	return e
}

func (s *search) credential(provider string) config.Credential {
	if i := slices.IndexFunc(s.Credentials, func(c config.Credential) bool { return c.Provider == provider }); i >= 0 {
		return s.Credentials[i]
	}
	return config.Credential{}
}

// runKeyCommand returns the first line that a command prints, as password managers put the password there.
func runKeyCommand(ctx context.Context, known *expiringCache[string], args []string) (string, error) {
	id := strings.Join(args, "\x00")
	if key, ok := known.get(id, probeLifetime); ok {
		return key, nil
	}
	ctx, cancel := context.WithTimeout(ctx, keyCommandTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, _ = os.UserHomeDir()   // not the workspace, since many programs read settings from their folder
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
