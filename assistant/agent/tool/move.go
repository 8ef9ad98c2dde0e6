package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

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
	return Plan{Effect: gate.Move{From: from, To: to}}, nil
}

func deletePath(_ context.Context, env Env, arguments pathArguments) (Plan, error) {
	name, err := env.resolveEntry(arguments.Path, env.Files.IsFolder(arguments.Path))
	return Plan{Effect: gate.Move{From: name}}, err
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
