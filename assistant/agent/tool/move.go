package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"aiserve/assistant/code/resolve"
	"aiserve/assistant/gate"
	"aiserve/assistant/workspace"
)

type moveArguments struct {
	From string `json:"from"`
	To   string `json:"to" jsonschema:"The whole new path"`
}

func move(_ context.Context, env Env, arguments moveArguments) (Plan, error) {
	if arguments.From == "" || arguments.To == "" {
		return Plan{}, errors.New(`give both "from" and "to"`)
	}
	isFolder := env.Files.IsFolder(arguments.From)
	from, err := env.resolveEntry(arguments.From, isFolder)
	if err != nil {
		return Plan{}, err
	}
	to, err := env.resolveEntry(arguments.To, isFolder)
	if err != nil {
		return Plan{}, err
	}
	if to == from || strings.HasPrefix(to, from+"/") {
		return Plan{}, fmt.Errorf("%s cannot be moved into itself", from)
	}
	return Plan{Effect: gate.Move{From: from, To: to}, Result: env.staleImports(from, isFolder)}, nil
}

func deletePath(_ context.Context, env Env, arguments pathArguments) (Plan, error) {
	isFolder := env.Files.IsFolder(arguments.Path)
	name, err := env.resolveEntry(arguments.Path, isFolder)
	if err != nil {
		return Plan{}, err
	}
	return Plan{Effect: gate.Move{From: name}, Result: env.staleImports(name, isFolder)}, nil
}

// staleImports lists the imports that will lead nowhere once a path is gone, or is "". It must look while the path is still there.
func (e Env) staleImports(name string, isFolder bool) string {
	sites, complete := resolve.New(e.Files).ImportsOf(name, isFolder)
	var lines []string
	var usages []resolve.Usage
	for _, site := range sites {
		usages = append(usages, resolve.Usage{Source: site.Source, At: site.At})
	}
	if len(usages) > 0 {
		lines = append([]string{"These imports were not changed, and still name the old path:"}, e.quote(usages)...)
	}
	note := ""
	if !complete {
		note = "not every file could be checked for imports of the old path"
	}
	return strings.TrimSpace(e.lines(lines, "", note).Result)
}

// resolveEntry checks a path that is to be moved, deleted or committed. If it is a link, it means the link and not its target.
func (e Env) resolveEntry(written string, isFolder bool) (string, error) {
	written = strings.TrimRight(filepath.ToSlash(written), "/")
	base := path.Base(written)
	if written == "" || base == "." || base == ".." {
		return "", errors.New("name a file or a folder inside the workspace")
	}
	if err := e.Files.CheckWritable(written); err != nil {
		return "", named(written, err)
	}
	dir, err := e.Resolve(path.Dir(written), true)
	if err != nil {
		return "", err
	}
	name := path.Join(dir, base)
	if workspace.IsOwnSetting(name) {
		return "", fmt.Errorf("%s holds aiserve's own settings, which only the user changes", name)
	}
	e.Files.FetchBuffer(name) // The gate must know of any unsaved text.
	return name, named(name, cmp.Or(e.Files.CheckWritable(name), e.Files.Withheld(name, isFolder)))
}
