// Package tool holds what the model may call. A tool only prepares a plan: reading is done by
// then, and any effect is left for the gate.
package tool

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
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
	Optional  bool // it is left out of a small window
	Prepare   func(ctx context.Context, env Env, arguments string) (Plan, error)

	External     bool   // it is there for an MCP server
	Instructions string // from servers, for the system prompt
	Deferred     []Tool // the tools that this one calls; they are not offered, but a call by their own name works too
}

// Env is what one call can see.
type Env struct {
	Files  *index.Snapshot
	Masker *redact.Masker
	Limit  int // tokens in a result

	OtherAgent bool // the caller has only the tools of Lookups, so a result must name no other

	// KnowsWhole reports whether the model has seen all of the version of a file that has this digest. It may be nil.
	KnowsWhole func(path, digest string) bool
}

// Plan is a result, or one effect.
type Plan struct {
	Result  string
	Read    map[string]string // a digest of each file that the result shows
	Whole   []string          // the files among those of which the model sees every line
	Images  []model.Image
	Shown   string   // is shown to the user as the call's output
	Notices []string // for the user

	Effect     gate.Effect // nil if the call only reads
	CoversUses bool        // the result says already which uses an edit leaves behind
}

// Builtin returns aiserve's own tools.
func Builtin() []Tool { return slices.Clone(builtin()) }

var builtin = sync.OnceValue(func() []Tool {
	return []Tool{
		Define("read_file", "Read lines of a file, or see an image. Each line starts with its number and a tab, which are not in the file.", readFile),
		Define("list_dir", "List a folder, or the files under it that match a pattern.", listDir),
		Define("search", "Find lines that hold a text.", search),
		Define("definition", "Show a declaration.", definition),
		Define("references", "List every use of a declaration.", references),
		Define("outline", "List a file's declarations.", outline),
		withEffect(Define("edit", "Replace texts in files. All are applied together, or none.", editFiles)),
		withEffect(Define("create", "Make a file, or rewrite one that you have read whole.", createFile)),
		withEffect(Define("run", runDescription(), run)),
		optional(withEffect(Define("job", "Read a background command's new output, or stop it.", job))),
		optional(withEffect(Define("rename", "Rename a declaration and all its uses, but not its namesakes.", rename))),
		optional(withEffect(Define("move", "Move a file or a folder.", move))),
		optional(withEffect(Define("delete", "Delete a file or a folder.", deletePath))),
		optional(withEffect(Define("commit", "Stage these files and make a git commit of them, when the user wants one.", commit))),
		optional(Define("todo", "Show the user your plan for a long task. Give the whole list each time, along with your next call.", todo)),
	}
})

// Define makes a tool whose parameters are the fields of A.
func Define[A any](name, description string, prepare func(context.Context, Env, A) (Plan, error)) Tool {
	definition := model.Tool{Name: name, Description: description, Parameters: schemaOf[A]()}
	return Tool{Tool: definition, Prepare: func(ctx context.Context, env Env, arguments string) (Plan, error) {
		parsed, err := parseArguments[A](definition.Parameters, arguments)
		if err != nil {
			return Plan{}, err
		}
		return prepare(ctx, env, parsed)
	}}
}

func optional(t Tool) Tool {
	t.Optional = true
	return t
}

func withEffect(t Tool) Tool {
	t.HasEffect = true
	return t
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

// advice words a next step for whoever has called.
func (e Env) advice(own, otherAgent string) string {
	if e.OtherAgent {
		return otherAgent
	}
	return own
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
