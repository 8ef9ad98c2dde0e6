package session

import (
	"errors"
	"slices"

	"aiserve/assistant/config"
	"aiserve/assistant/workspace"
)

// libraryAccess lets a view of root reach its libraries. It is nil if the settings turn them off.
func (p *Projects) libraryAccess(settings config.Settings, root string) *workspace.LibraryAccess {
	if !settings.Libraries {
		return nil
	}
	sources := p.Sources()
	return &workspace.LibraryAccess{
		Getenv:       sources.Getenv,
		TrustedLinks: func() []string { return sources.TrustedLinks(root) },
		OpenProject: func(other string) (*workspace.View, error) {
			theirs, err := sources.OwnRules(other)
			if err != nil { // The message would hold the path of the file.
				return nil, errors.New("its settings cannot be read")
			}
			// A flag would not do, since the conversation keeps the code after the flag has gone.
			if ours, _ := sources.OwnRules(root); theirs.LocalOnly && !ours.LocalOnly {
				return nil, errors.New("its settings say local_only, and this workspace's do not")
			}
			return workspace.NewView(workspace.Editor{}, other, p.UserHome(), slices.Concat(settings.Ignore, theirs.Ignore)), nil
		},
	}
}
