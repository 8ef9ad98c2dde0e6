package assistant

import (
	"context"
	"slices"

	"aiserve/assistant/code/index"
	"aiserve/assistant/command"
	"aiserve/assistant/command/doctor"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/provider/preset"
	"aiserve/assistant/workspace"
)

// Status describes the assistant without calling any server.
type Status struct {
	Index      index.Status `json:"index"`
	Roots      []string     `json:"roots"`
	Model      string       `json:"model,omitempty"` // as configured
	Completion string       `json:"completion,omitempty"`
	Keys       []string     `json:"keys"`            // the variables that they are read from
	Error      string       `json:"error,omitempty"` // in the settings
}

// Status sums up the editor's roots.
func (a *Assistant) Status(editor workspace.Editor) Status {
	status := Status{Index: index.Status{Ready: true}, Roots: editor.Roots}
	for _, root := range editor.Roots {
		own := a.projects.Get(root).Index.Status()
		status.Index = index.Status{
			Ready: status.Index.Ready && own.Ready, Files: status.Index.Files + own.Files, Partial: status.Index.Partial || own.Partial,
		}
	}
	if !status.Index.Ready {
		a.Index(editor)
	}
	settings, err := a.projects.Settings(a.Home(editor, nil).Root)
	status.Model, status.Completion, status.Keys = settings.Model, settings.CompletionModel, keyVariables(settings)
	if err != nil {
		status.Error = err.Error()
	}
	return status
}

func keyVariables(settings config.Settings) []string {
	names := []string{"AISERVE_API_KEY"}
	for _, each := range preset.All {
		names = append(names, each.KeyVariable)
	}
	for _, each := range settings.Models {
		names = append(names, each.KeyVariable)
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

// Examine checks the settings, the storage and the model for a root, and lists what is loaded there. It reports as it goes.
func (a *Assistant) Examine(ctx context.Context, root string, report func(doctor.Finding)) {
	doctor.Examine(ctx, a.projects, a.models, root, report)
	loaded := command.Loaded(a.projects, workspace.Editor{}, root, nil)
	for _, item := range loaded.Items {
		if item.Kind != "MCP" { // The servers have been tried, and reported.
			report(doctor.Finding{Subject: item.Kind, Text: a.projects.Secrets.Mask(item.Text), Verdict: doctor.OK})
		}
	}
	for _, notice := range loaded.Notices {
		report(doctor.Finding{Subject: "workspace", Text: a.projects.Secrets.Mask(notice), Verdict: doctor.Note})
	}
}

// Usage reports on the last days, today included, in all workspaces.
func (a *Assistant) Usage(days int) (ledger.Report, error) { return a.models.Usage(days) }

// Trust accepts a root's own settings and plugins, and returns a report for the user.
func (a *Assistant) Trust(root string) (string, error) { return command.Trust(a.projects, root) }

// Distrust takes that trust back, and returns a report for the user.
func (a *Assistant) Distrust(root string) (string, error) { return command.Distrust(a.projects, root) }
