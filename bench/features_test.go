package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// feature is one thing that a user does, and one row of BenchmarkEverything.
type feature struct {
	name, method string // by default aiserve/chat
	params       object
	model        []modeltest.Script
	want         string   // must be in the result, or in a request to the model
	first        *feature // prepares for this feature, and is not timed
	then         string   // a command that puts things back, and is not timed
}

// featureFiles is what the features need beside Cobra's own files.
const featureFiles = `
-- review.yaml --
steps:
  - {type: read_file, path: args.go, var: code}
  - {type: ai_call, prompt: "Review this: {{ code }}", var: report}
  - {type: write_file, path: report.md, content: "{{ report }}"}
-- doc/AGENTS.md --
Generated pages end with a date.
-- .cursor/rules/docs.mdc --
---
globs: doc/*.go
---
Escape each backtick.
-- .aiserve/skills/release/SKILL.md --
---
description: Use when cutting a release.
---
Tag the commit before you write the notes.
-- draft.go --
package cobra

// requireAllFlags marks each of the command's flags as required.
func requireAllFlags(cmd *Command) error {

}
`

const (
	// draftBody starts the empty line in the function of draft.go, and predicted is what that function will need.
	draftBody = "\n}"
	predicted = "func (c *Command) MarkFlagRequired("

	// listener stands for a dev server. The flags and the bare module keep Python's start short.
	listener = `python3 -IS -c 'import _socket, time; s = _socket.socket(); s.bind(("127.0.0.1", 0)); s.listen(); time.sleep(600)'`
)

func scripts(each ...modeltest.Script) []modeltest.Script { return each }

// locationOf puts a cursor at the start of the first line that holds a text.
func locationOf(b *testing.B, root, name, text string) workspace.Location {
	file, err := os.ReadFile(filepath.Join(root, name))
	OK(b, err)
	before, _, found := strings.Cut(string(file), text)
	Equal(b, found, true)
	position := workspace.Position{Line: strings.Count(before, "\n")}
	return workspace.Location{URI: workspace.URIOf(filepath.Join(root, name)), Range: workspace.Range{Start: position, End: position}}
}

// task is a turn in which the model makes these calls. Its cursor is in a small function, so that the tools take most of the time.
func task(b *testing.B, root, name, want string, calls ...modeltest.Script) feature {
	return feature{name: name, params: object{"text": "Look.", "location": locationOf(b, root, "args.go", "func ArbitraryArgs(")}, model: calls, want: want}
}

// questions are the turns that ask a model, and change no file. long is the long conversation.
func questions(b *testing.B, root, long string) []feature {
	cursor := locationOf(b, root, "command.go", "func (c *Command) ExecuteC()")
	inDoc := locationOf(b, root, "doc/util.go", "func hasSeeAlso(")
	search := modeltest.Call("search", `{"query":"SilenceUsage"}`, "read_file", `{"path":"command.go"}`)
	startJob, stopJob := modeltest.Call("run", fmt.Sprintf(`{"command":%q,"background":true}`, listener)), modeltest.Call("job", `{"id":1,"stop":true}`)
	return []feature{
		{name: "explain", params: object{"text": "/explain", "location": cursor}, want: "func (c *Command) InitDefaultCompletionCmd("},
		{name: "free question", params: object{"text": "How is a flag group marked mutually exclusive?"}, want: "MarkFlagsMutuallyExclusive("},
		{name: "mentions", params: object{"text": "Compare @MatchAll and @flag_groups.go"}, want: "func MatchAll("},
		{name: "follow-up", params: object{"text": "And this?", "location": cursor, "conversation": long}, want: "And this?"},
		{name: "prediction", params: object{"text": "What goes here?", "location": locationOf(b, root, "draft.go", draftBody)}, want: predicted},
		{name: "library question", params: object{"text": "What does pflag.NewFlagSet do?"}, want: "func NewFlagSet("},
		{name: "rules", params: object{"text": "/explain", "location": inDoc}, want: "Escape each backtick."},
		{name: "skill", params: object{"text": "/release"}, want: "Tag the commit before"},
		{name: "review a diff", params: object{"text": "/changes"}, want: "+\t// changed"},
		task(b, root, "agent search", "command.go:", search),
		// Only the sub-agent gets the question at the start of a line.
		task(b, root, "sub-agent search", "\nWho reads SilenceUsage?", modeltest.Call("explore", `{"question":"Who reads SilenceUsage?"}`), search),
		task(b, root, "references", "c.ExecuteC()", modeltest.Call("references", `{"symbol":"Command.ExecuteC"}`)),
		task(b, root, "library definition", "func (f *FlagSet) Lookup(", modeltest.Call("definition", `{"symbol":"pflag.FlagSet.Lookup"}`)),
		task(b, root, "job", "stopped", startJob, stopJob),
		task(b, root, "job and command", "exit status 0", startJob, modeltest.Call("run", `{"command":"true"}`), stopJob),
	}
}

// changes are the turns that change files, or show and undo such changes.
func changes(b *testing.B, root string) []feature {
	edit := feature{
		name: "edit", params: object{"text": "/edit refuse", "location": locationOf(b, root, "args.go", "func ArbitraryArgs(")}, want: `"stop"`,
		model: scripts(modeltest.Code("go", "func ArbitraryArgs(cmd *Command, args []string) error {\n\tpanic(args)\n}")),
	}
	rename := modeltest.Call("rename", `{"symbol":"ArbitraryArgs","to":"AnyArgs"}`)
	move := modeltest.Call("move", `{"from":"doc","to":"manual"}`)
	remove := modeltest.Call("delete", `{"path":"site"}`)
	undone := func(f feature) feature {
		f.then = "/undo" // This fails unless the turn has made a change.
		return f
	}
	allThree := task(b, root, "", `"stop"`, rename, move, remove)
	return []feature{
		undone(edit),
		undone(task(b, root, "rename", `"stop"`, rename)),
		undone(task(b, root, "move", `"stop"`, move)),
		undone(task(b, root, "delete", `"stop"`, remove)),
		undone(feature{name: "workflow", params: object{"text": "/workflow review.yaml"}, want: "func NoArgs("}),
		undone(feature{name: "diff", first: &edit, params: object{"text": "/diff"}, want: "panic(args)"}),
		{name: "undo a turn", first: &allThree, params: object{"text": "/undo turn"}, want: "is undone"},
	}
}

// commands are the turns that need no model.
func commands(long string) []feature {
	return []feature{
		{name: "run", params: object{"text": "/run true"}, want: `"stop"`},
		{name: "list", params: object{"text": "/list"}, want: "1. "},
		{name: "search history", params: object{"text": "/search the"}, want: "No. "},
		{name: "info", params: object{"text": "/info", "conversation": long}, want: "Turns"},
		{name: "usage", params: object{"text": "/usage"}, want: "scripted"},
	}
}

// methods are the features that need more than aiserve/chat.
func methods(call caller, short, long string) []feature {
	steer := func(w *modeltest.Writer) {
		call("aiserve/steer", object{"conversation": short, "text": "Be brief."})
		modeltest.Call("outline", `{"path":"args.go"}`)(w)
	}
	return []feature{
		{name: "steer", first: &feature{params: object{"text": "/clear", "conversation": short}}, params: object{"text": "Look.", "conversation": short}, model: scripts(steer), want: "Be brief."},
		{name: "reopen", method: "aiserve/transcript", params: object{"conversation": long, "last": 30}, want: "turns"},
		{name: "transcript", method: "aiserve/transcript", params: object{"conversation": long}, want: "turns"},
		{name: "complete", method: "aiserve/complete", params: object{"text": "@flag_gr"}, want: "flag_groups.go"},
		{name: "state", method: "aiserve/state", params: object{"conversation": long}, want: "accept-edits"},
		{name: "markup", method: "aiserve/markup", params: object{"text": "See md_docs.go:20.", "paths": []string{"doc/md_docs.go"}}, want: `"line":20`},
	}
}
