package command

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
)

func setMode(_ context.Context, env *Env, name string) (Result, error) {
	s := env.Session
	if name != "" {
		mode, err := config.ParseMode(name)
		if err != nil {
			return Result{}, event.BadRequest("the mode %w", err)
		}
		s.Append(&history.Mode{Header: s.Header(string(mode))})
	}
	return reply("This conversation's mode is %s. The modes are read-only, approve, accept-edits and auto.\n", s.Mode())
}

func trust(_ context.Context, env *Env, argument string) (Result, error) {
	change, known := map[string]func(*session.Projects, string) (string, error){"": Trust, "revoke": Distrust}[argument]
	if !known {
		return Result{}, event.BadRequest("write /trust or /trust revoke")
	}
	text, err := change(env.Session.Projects, env.Session.Home.Root)
	return Result{Text: text}, err
}

// Trust accepts a root's own settings, plugins and linked projects as they are now, and returns a report for the user.
func Trust(projects *session.Projects, root string) (string, error) {
	if err := projects.Claim(root); err != nil {
		return "", err
	}
	accepted, err := projects.Sources().Trust(root)
	if err != nil {
		return "", err
	}
	programs, err := trustPlugins(projects.Sources(), root)
	if err != nil {
		return "", err
	}
	links, err := trustLinks(projects, root)
	if err != nil {
		return "", err
	}
	accepted = slices.Concat(accepted, programs, links, serversStartingIn(projects, root))
	if len(accepted) == 0 {
		return "This workspace has no settings or executable plugins of its own, so there is nothing to trust. If it gets some, trust it then.\n", nil
	}
	return projects.Secrets.Mask("This workspace is trusted until these change:\n\n- " + strings.Join(accepted, "\n- ") + "\n"), nil
}

// Distrust takes back the trust in a root, and returns a report for the user.
func Distrust(projects *session.Projects, root string) (string, error) {
	if err := projects.Claim(root); err != nil {
		return "", err
	}
	return "This workspace is no longer trusted, and no command is allowed without asking.\n", projects.Sources().Distrust(root)
}

// serversStartingIn tells the user which programs will now start in root, where its code can take the place of theirs.
func serversStartingIn(projects *session.Projects, root string) []string {
	settings, _ := projects.Settings(root) // Broken settings start nothing.
	programs := slices.DeleteFunc(slices.Sorted(maps.Keys(settings.MCP)), func(name string) bool { return settings.MCP[name].URL != "" })
	if len(programs) == 0 {
		return nil
	}
	return []string{"this folder, as the working folder of the MCP servers: " + strings.Join(programs, ", ")}
}

// trustLinks accepts the projects outside root that its manifests and links lead to now, and lists them.
func trustLinks(projects *session.Projects, root string) (accepted []string, err error) {
	view, err := projects.View(workspace.Editor{}, root)
	if err != nil {
		return nil, err
	}
	var folders []string
	if libraries := projects.Get(root).Index.Snapshot(context.Background(), view).Libraries(); libraries != nil {
		folders = libraries.LinkedProjects()
	}
	for _, folder := range folders {
		name, _ := workspace.Relative(root, folder)
		if atHome, inside := workspace.Relative(view.Home(), folder); inside {
			name = "~/" + atHome
		}
		accepted = append(accepted, "the linked project "+name)
	}
	return accepted, projects.Sources().TrustLinks(root, folders)
}

// trustPlugins accepts a root's executables as they are now, and lists them.
func trustPlugins(sources config.Sources, root string) (accepted []string, err error) {
	plugins := Plugins(sources, root)
	var digests []string
	for _, p := range slices.Concat(plugins.Commands, slices.Collect(maps.Values(plugins.Processors))) {
		if !p.InWorkspace || !p.Executable {
			continue
		}
		if _, digest, err := p.Program(); err == nil { // A plugin that cannot be read cannot be run.
			accepted, digests = append(accepted, "the plugin .aiserve/plugins/"+filepath.Base(p.Path)), append(digests, digest)
		}
	}
	slices.Sort(accepted)
	return accepted, sources.TrustPlugins(root, digests)
}
