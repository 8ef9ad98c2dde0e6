// Package tool holds what the model may call. A tool only prepares a plan: reading is done by
// then, and any effect is left for the gate.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/code/index"
	"aiserve/assistant/gate"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
)

// Tool is a definition for the model, and the way to prepare a call of it.
type Tool struct {
	model.Tool
	HasEffect bool
	Prepare   func(ctx context.Context, env Env, arguments string) (Plan, error)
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

	Effect gate.Effect // nil if the call only reads
}

// Builtin returns aiserve's own tools.
func Builtin() []Tool { return slices.Clone(builtin()) }

var builtin = sync.OnceValue(func() []Tool {
	return []Tool{
		define("read_file", "Read a file.", readFile),
		define("list_dir", "List a folder.", listDir),
		define("search", "Find lines that hold a text.", search),
		define("definition", "Show a declaration.", definition),
		define("references", "List the uses of a declaration.", references),
		define("outline", "List a file's declarations.", outline),
		withEffect(define("edit", "Replace texts in files. All are applied together, or none.", editFiles)),
		withEffect(define("create", "Make a new file.", createFile)),
		withEffect(define("run", runDescription(), run)),
	}
})

// define makes a tool whose parameters are the fields of A.
func define[A any](name, description string, prepare func(context.Context, Env, A) (Plan, error)) Tool {
	definition := model.Tool{Name: name, Description: description, Parameters: schemaOf[A]()}
	return Tool{Tool: definition, Prepare: func(ctx context.Context, env Env, arguments string) (Plan, error) {
		var parsed A
		if err := json.Unmarshal([]byte(arguments), &parsed); err != nil {
			return Plan{}, fmt.Errorf("the arguments %.200s are not valid: %w", arguments, err)
		}
		return prepare(ctx, env, parsed)
	}}
}

func withEffect(t Tool) Tool {
	t.HasEffect = true
	return t
}

type runArguments struct {
	Command string `json:"command"`
	Network bool   `json:"network,omitempty" jsonschema:"Ask for network access"`
}

func run(_ context.Context, env Env, arguments runArguments) (Plan, error) {
	line := strings.TrimSpace(arguments.Command)
	if line == "" {
		return Plan{}, errors.New(`"command" is missing`)
	}
	return Plan{Effect: gate.Command{Line: line, Network: arguments.Network, OutputLimit: env.Limit}}, nil
}

func runDescription() string {
	if runtime.GOOS == "windows" {
		return "Run one line of cmd.exe in the workspace's root."
	}
	return "Run a shell command in the workspace's root, in a sandbox."
}

// Resolve checks a path from the model, which may have written it in full.
func (e Env) Resolve(name string, isFolder bool) (string, error) {
	if name == "" && !isFolder {
		return "", errors.New(`"path" is missing`)
	}
	name = e.relative(name)
	resolved, err := e.resolveExisting(name, isFolder)
	return resolved, named(name, err)
}

// relative respells a path from the root, if it was written in full and is inside.
func (e Env) relative(name string) string {
	if relative, inside := workspace.Relative(e.Files.Root, name); inside && filepath.IsAbs(name) {
		return relative
	}
	return filepath.ToSlash(name)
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
