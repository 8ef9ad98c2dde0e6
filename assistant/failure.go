package assistant

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/llm"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
)

// explain masks an error that came up in the workspace at root, and adds what a panel can offer for it.
func (a *Assistant) explain(root string, err error) *event.FailureError {
	kind, path := failureKind(err), ""
	if _, broken := a.projects.Settings(root); broken != nil && strings.Contains(err.Error(), broken.Error()) {
		kind = event.WrongSettings
	}
	if kind == event.WrongSettings {
		path = a.settingsFileIn(root, err.Error())
	}
	err = a.projects.Secrets.MaskError(err)
	text := strings.ReplaceAll(err.Error(), "`aiserve ", "`"+programName()+" ")
	return &event.FailureError{Cause: err, Failure: event.NewFailure(kind, text, path)}
}

// programName is what starts aiserve in a shell. An editor may bring its own copy, which is on no PATH.
func programName() string {
	if _, err := exec.LookPath("aiserve"); err != nil {
		if path, err := os.Executable(); err == nil {
			return path
		}
	}
	return "aiserve"
}

func failureKind(err error) event.FailureKind {
	if refusal, ok := errors.AsType[*model.ServerError](err); ok {
		return refusalKind(refusal)
	}
	_, unreachable := errors.AsType[*url.Error](err)
	_, unavailable := errors.AsType[llm.UnavailableError](err)
	switch {
	case errors.Is(err, event.ErrBadRequest):
		return event.WrongRequest
	case errors.Is(err, llm.ErrBudgetSpent):
		return event.WrongSettings
	case errors.Is(err, provider.ErrNotLocal), errors.Is(err, model.ErrNoImages):
		return event.WrongModel
	case unreachable:
		return event.Unreachable
	case unavailable, errors.Is(err, provider.ErrNoModel):
		return event.NoModel
	}
	return event.OtherFailure
}

func refusalKind(refusal *model.ServerError) event.FailureKind {
	switch status := refusal.Status; {
	case refusal.Unauthorized():
		return event.KeyRefused
	case refusal.Overflowed():
		return event.TooLong
	case refusal.QuotaSpent(), model.RefusesImages(refusal), refusal.MissingModel(), refusal.NoRoute():
		return event.WrongModel
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return event.Busy
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, refusal.Mentions("temperature", "effort", "max_tokens"):
		return event.WrongSettings
	}
	return event.OtherFailure
}

// settingsFileIn returns the settings file that a message names, or else the user's own.
func (a *Assistant) settingsFileIn(root, message string) string {
	sources := a.Sources()
	for _, path := range []string{sources.OwnEnvFile(), filepath.Join(root, ".aiserve", "config.toml"), filepath.Join(root, ".env")} {
		if filepath.IsAbs(path) && strings.Contains(message, path) {
			return path
		}
	}
	return sources.ConfigFile()
}
