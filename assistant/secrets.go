package assistant

import (
	"os"
	"path/filepath"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/workspace"
)

// Mask hides the secrets in text that a front end is about to store.
func (a *Assistant) Mask(text string) string { return a.masker().Mask(text) }

// rememberSecrets has the keys of a root's settings masked, with the values of its .env and its MCP servers.
func (a *Assistant) rememberSecrets(root string, settings config.Settings) {
	a.rememberKeys(settings.Secrets())
	a.rememberEnv(filepath.Join(root, ".env"))
	for _, server := range settings.MCP { // a server may well echo what it was given
		for _, given := range []map[string]string{server.Env, server.Headers} {
			for _, value := range given {
				a.masker().LearnValues(strings.Fields(os.ExpandEnv(value))...)
			}
		}
	}
}

// rememberKeys has the user's own keys masked wherever they turn up. A short one is a local
// server's stand-in, such as "lm-studio".
func (a *Assistant) rememberKeys(keys []string) {
	const shortestKey = 12
	for _, key := range keys {
		if len(key) >= shortestKey {
			a.masker().Remember(key)
		}
	}
}

// rememberEnv has the values of a .env file masked wherever they turn up, as in a log or in git's history.
func (a *Assistant) rememberEnv(path string) {
	if !filepath.IsAbs(path) || !strings.Contains(filepath.Base(path), ".env") {
		return
	}
	if text, err := workspace.ReadText(path); err == nil {
		a.masker().LearnEnv(text)
	}
}

// maskedError keeps a server from echoing a key into a log.
type maskedError struct {
	message string
	cause   error
}

func (e maskedError) Error() string { return e.message }
func (e maskedError) Unwrap() error { return e.cause }
