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
			return p.viewOfOther(settings, workspace.Editor{}, root, other)
		},
	}
}

// ViewOfOther opens a folder outside a view's root, under the privacy settings of both.
func (p *Projects) ViewOfOther(view *workspace.View, other string) (*workspace.View, error) {
	settings, err := p.Settings(view.Root)
	if err != nil {
		return nil, err
	}
	return p.viewOfOther(settings, view.Editor, view.Root, other)
}

func (p *Projects) viewOfOther(settings config.Settings, editor workspace.Editor, root, other string) (*workspace.View, error) {
	theirs, err := p.Sources().OwnRules(other)
	if err != nil { // The message would hold the path of the file.
		return nil, errors.New("its settings cannot be read")
	}
	// A flag would not do, since the conversation keeps the code after the flag has gone.
	if ours, _ := p.Sources().OwnRules(root); theirs.LocalOnly && !ours.LocalOnly {
		return nil, errors.New("its settings say local_only, and this workspace's do not")
	}
	return workspace.NewView(editor, other, p.UserHome(), slices.Concat(settings.Ignore, theirs.Ignore)), nil
}
