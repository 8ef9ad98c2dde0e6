package acp

import (
	"cmp"
	"crypto/rand"
	"os"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"aiserve/assistant/event"
	"aiserve/assistant/support/textutil"
)

// maxLocations bounds the files that one call points to. A command may change thousands.
const maxLocations = 50

// toolKinds decide a call's icon and layout. Any other tool is of the kind "other".
var toolKinds = map[string]sdk.ToolKind{
	"read_file": sdk.ToolKindRead, "list_dir": sdk.ToolKindRead, "outline": sdk.ToolKindRead,
	"search": sdk.ToolKindSearch, "definition": sdk.ToolKindSearch, "references": sdk.ToolKindSearch,
	"explore": sdk.ToolKindSearch, "context": sdk.ToolKindSearch,
	"edit": sdk.ToolKindEdit, "create": sdk.ToolKindEdit, "rename": sdk.ToolKindEdit,
	"move": sdk.ToolKindMove, "delete": sdk.ToolKindDelete, "todo": sdk.ToolKindThink,
	"run": sdk.ToolKindExecute, "check": sdk.ToolKindExecute, "commit": sdk.ToolKindExecute,
	"sql": sdk.ToolKindExecute, "plugin": sdk.ToolKindExecute,
}

// toolCall is a call as the client shows it. An update replaces whole fields, so all of it is kept.
type toolCall struct {
	id        sdk.ToolCallId // our own, since a model may use the same ID in every turn
	eventID   string
	title     string
	kind      sdk.ToolKind
	status    sdk.ToolCallStatus
	locations []sdk.ToolCallLocation
	content   []sdk.ToolCallContent
	output    string
}

func newToolCall(tool, title string, status sdk.ToolCallStatus) *toolCall {
	return &toolCall{id: sdk.ToolCallId(rand.Text()), title: textutil.Verbatim(title), kind: cmp.Or(toolKinds[tool], sdk.ToolKindOther), status: status}
}

// titleOf leaves a command bare, because a client shows that title as the command line.
func titleOf(start event.ToolStart) string {
	if start.Name == "run" && start.Subject != "" {
		return cmp.Or(start.Command, start.Subject)
	}
	return strings.TrimSpace(start.Name + " " + start.Subject)
}

func statusOf(status event.ToolStatus) sdk.ToolCallStatus {
	switch status {
	case event.Waiting:
		return sdk.ToolCallStatusPending
	case event.Running:
		return sdk.ToolCallStatusInProgress
	case event.Done:
		return sdk.ToolCallStatusCompleted
	}
	return sdk.ToolCallStatusFailed
}

// locate points the call to a file of the workspace, which the client may then open. line is from 1, or 0 for none.
func (c *toolCall) locate(place folder, name string, line int) {
	path, inside := place.clientPath(name)
	known := slices.ContainsFunc(c.locations, func(each sdk.ToolCallLocation) bool { return each.Path == path })
	if !inside || known || len(c.locations) == maxLocations {
		return
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return
	}
	location := sdk.ToolCallLocation{Path: path}
	if line > 0 {
		location.Line = new(int64(line))
	}
	c.locations = append(c.locations, location)
}

func textContent(markdown string) sdk.ToolCallContent {
	return sdk.ToolContent(sdk.TextBlock(markdown))
}

func (c *toolCall) contentWithOutput() []sdk.ToolCallContent {
	content := append([]sdk.ToolCallContent{}, c.content...)
	if c.output != "" {
		content = append(content, textContent(textutil.Fenced("text", strings.TrimSuffix(c.output, "\n"))))
	}
	return content
}

func (c *toolCall) started() sdk.SessionUpdate {
	return sdk.StartToolCall(c.id, c.title, sdk.WithStartKind(c.kind), sdk.WithStartStatus(c.status),
		sdk.WithStartLocations(c.locations), sdk.WithStartContent(c.content))
}

func (c *toolCall) updated() sdk.SessionUpdate {
	return sdk.UpdateToolCall(c.id, sdk.WithUpdateStatus(c.status), sdk.WithUpdateLocations(c.locations), sdk.WithUpdateContent(c.contentWithOutput()))
}

// asUpdate is all of the call, for a permission request. Some clients show only what the request itself holds.
func (c *toolCall) asUpdate() sdk.ToolCallUpdate {
	return sdk.ToolCallUpdate{
		ToolCallId: c.id, Title: sdk.PatchSet(c.title), Kind: sdk.PatchSet(c.kind), Status: sdk.PatchSet(c.status),
		Locations: sdk.PatchSet(c.locations), Content: sdk.PatchSet(c.contentWithOutput()),
	}
}
