package tool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/gate"
	"aiserve/assistant/support/textutil"
)

type commitArguments struct {
	Message string   `json:"message"`
	Paths   []string `json:"paths" jsonschema:"Files or folders, also deleted ones"`
}

// commit plans a commit of the changed files that are named. A withheld file is never among them, even inside a named folder.
func commit(ctx context.Context, env Env, arguments commitArguments) (Plan, error) {
	message := strings.TrimSpace(env.Masker.Mask(textutil.Printable(arguments.Message)))
	if message == "" || len(arguments.Paths) == 0 {
		return Plan{}, errors.New(`give both "message" and "paths"`)
	}
	changes, err := gather.ReadChanges(ctx, env.Files.View, env.Masker, "")
	if err != nil {
		return Plan{}, err
	}
	var paths []string
	for _, written := range arguments.Paths {
		name, err := env.Resolve(written, env.Files.IsFolder(written))
		if err != nil {
			return Plan{}, err
		}
		isNamed := func(changed string) bool {
			return name == "." || changed == name || strings.HasPrefix(changed, name+"/")
		}
		if i := slices.IndexFunc(env.Files.OpenFiles(), func(open string) bool { return isNamed(open) && env.Files.Buffer(open).Unsaved() }); i >= 0 {
			return Plan{}, fmt.Errorf("%s has unsaved changes in the editor: ask the user to save it first", env.Files.OpenFiles()[i])
		}
		matching := slices.DeleteFunc(changes.Touched(), func(changed string) bool { return !isNamed(changed) })
		if len(matching) == 0 {
			return Plan{}, fmt.Errorf("%s has no uncommitted changes", name)
		}
		paths = append(paths, matching...)
	}
	slices.Sort(paths)
	return Plan{Effect: gate.Commit{Changes: changes, Paths: slices.Compact(paths), Message: message, OutputLimit: env.Limit}}, nil
}
