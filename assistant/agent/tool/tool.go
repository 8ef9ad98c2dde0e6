// Package tool holds what the model may call. A tool only prepares a plan: reading is done by
// then, and any effect is left for the turn to approve and carry out.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"runtime"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
)

// Tool is a definition for the model, and the way to prepare a call of it.
type Tool struct {
	model.Tool
	Effect  bool
	Prepare func(ctx context.Context, env Env, arguments string) (Plan, error)
}

// Env is what one call can see.
type Env struct {
	Files  *index.Snapshot
	Masker *redact.Masker
	Limit  int // tokens in a result
}

// Plan is a result, or one effect.
type Plan struct {
	Result  string
	Read    map[string]string // a digest of each file that the result shows
	Notices []string          // for the user

	Edit    edit.Set
	Shell   *Shell
	Foreign *Foreign
}

// Shell is a command for the sandbox.
type Shell struct {
	Line    string   `json:"command"`
	Network bool     `json:"network"`
	Values  []string `json:"-"` // NAME=value, for its environment
}

// Foreign is an effect that aiserve cannot confine or take back, such as a call to an MCP server.
type Foreign struct {
	Title, Detail string
	Verb          string // if it cannot be always allowed, the answer that means yes
	Do            func(ctx context.Context) (string, error)
}

// Builtin returns aiserve's own tools.
func Builtin() []Tool {
	return []Tool{
		define("read_file", "Read a file.", "path! line:integer", readFile),
		define("list_dir", "List a folder.", "path!", listDir),
		define("search", "Find lines that hold a text, in the whole workspace or under a path.", "query! path regex:boolean", search),
		define("definition", "Show the declaration of Name or Type.Name.", "symbol!", definition),
		define("references", "List the uses of Name or Type.Name.", "symbol!", references),
		define("outline", "List a file's declarations.", "path!", outline),
		effect(define("edit", "Replace texts that each occur once in their file. All are applied together, or none.", "edits!:array", editFiles)),
		effect(define("create", "Make a new file.", "path! content!", createFile)),
		effect(define("run", runDescription(), "command! network:boolean", run)),
	}
}

// define makes a tool from its parameters, each written as name, "!" if it is required, and ":type" if it is no string.
func define[A any](name, description, parameters string, prepare func(context.Context, Env, A) (Plan, error)) Tool {
	definition := model.Tool{Name: name, Description: description, Parameters: schema(parameters)}
	return Tool{Tool: definition, Prepare: func(ctx context.Context, env Env, arguments string) (Plan, error) {
		var parsed A
		if err := json.Unmarshal([]byte(arguments), &parsed); err != nil {
			return Plan{}, fmt.Errorf("the arguments %.200s are not valid: %w", arguments, err)
		}
		return prepare(ctx, env, parsed)
	}}
}

func schema(parameters string) map[string]any {
	properties, required := map[string]any{}, []string{}
	for parameter := range strings.FieldsSeq(parameters) {
		name, kind, typed := strings.Cut(parameter, ":")
		name, needed := strings.CutSuffix(name, "!")
		if !typed {
			kind = "string"
		}
		property := map[string]any{"type": kind}
		if properties[name] = property; kind == "array" {
			property["items"] = schema("path! old! new!")
		}
		if needed {
			required = append(required, name)
		}
	}
	return map[string]any{"type": "object", "properties": properties, "required": required}
}

func effect(t Tool) Tool {
	t.Effect = true
	return t
}

func runDescription() string {
	if runtime.GOOS == "windows" {
		return "Run one line of cmd.exe in the workspace's root."
	}
	return "Run a shell command in the workspace's root, in a sandbox that has no network unless you ask."
}

func run(_ context.Context, _ Env, shell Shell) (Plan, error) {
	if shell.Line = strings.TrimSpace(shell.Line); shell.Line == "" {
		return Plan{}, errors.New(`"command" is missing`)
	}
	return Plan{Shell: &shell}, nil
}

// Resolve checks a path from the model, which may have written it in full.
func (e Env) Resolve(name string, isFolder bool) (string, error) {
	if name == "" && !isFolder {
		return "", errors.New(`"path" is missing`)
	}
	if relative, inside := workspace.Relative(e.Files.Root, name); inside && filepath.IsAbs(name) {
		name = relative
	}
	resolved, err := e.resolveExisting(filepath.ToSlash(name), isFolder)
	return resolved, named(name, err)
}

func named(name string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Digest tells one version of a file's text from another.
func Digest(text string) string {
	return fmt.Sprintf("%x-%x", len(text), crc32.ChecksumIEEE([]byte(text)))
}
