package command

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/rules"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/workspace"
)

// overviewFiles go with /init, so that a model with no tools has something to go by.
var overviewFiles = []string{
	rules.AgentsFile, "README.md", "CONTRIBUTING.md", "Makefile", "go.mod", "package.json", "pyproject.toml", "Cargo.toml", "pom.xml",
}

// draftAgentsFile has the model describe the workspace, and proposes the reply as its AGENTS.md.
func draftAgentsFile(ctx context.Context, env *Env, focus string) (Result, error) {
	s := env.Session
	if !s.InWorkspace() {
		return Result{}, event.BadRequest("/init needs a project's folder")
	}
	if err := env.Gate.CheckWritable(); err != nil {
		return Result{}, err
	}
	listing := workspace.ListingOf(s.Code.Root)
	request := env.withoutSelection(builtinPrompt("init", focus), agent.MentionsOnly)
	request.Title, request.Code.MentionsIn = "Draft "+rules.AgentsFile, focus
	for _, name := range overviewFiles {
		if path := listing.Find(name); path != "" {
			request.Code.Pending = append(request.Code.Pending, "@./"+filepath.Base(path))
		}
	}
	result, err := env.ask(ctx, request)
	if err != nil || result.Finish != model.Stop || result.Edits != agent.NoEdit { // Some models write the file themselves.
		return Result{Finish: result.Finish}, err
	}
	return proposeAgentsFile(ctx, env, filepath.Base(cmp.Or(listing.Find(rules.AgentsFile), rules.AgentsFile)), result.Answer)
}

func proposeAgentsFile(ctx context.Context, env *Env, name, answer string) (Result, error) {
	text, err := documentIn(workspace.Decode(answer))
	if err != nil {
		env.Session.UI.Notice("%s was not written: %v.", name, err)
		return Result{}, nil
	}
	files, draft, err := env.draft(ctx, name)
	if err != nil {
		return Result{}, err
	}
	return replaceFile(ctx, env, files, draft, text)
}

// documentIn finds a Markdown document in a reply. It is the only Markdown block, or a reply that starts with a heading.
func documentIn(answer string) (string, error) {
	if bare := strings.TrimSpace(answer); strings.HasPrefix(bare, "# ") {
		return bare + "\n", nil
	}
	blocks := slices.DeleteFunc(edit.Blocks(answer), func(b edit.Block) bool { return !slices.Contains([]string{"", "md", "markdown"}, b.Language) })
	if len(blocks) != 1 || blocks[0].Unclosed != "" || strings.TrimSpace(blocks[0].Code) == "" {
		return "", errors.New("the reply does not hold it in one code block")
	}
	return blocks[0].Code, nil
}
