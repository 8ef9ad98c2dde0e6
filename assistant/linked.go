package assistant

import (
	"errors"
	"io/fs"
	"time"

	"aiserve/assistant/workspace"
)

// ReadLinked returns the text of a file that the user has linked, under the rules of the project that holds it.
// The text is not masked. Its secrets are learnt, so that they are masked in any excerpt of it too.
func (a *Assistant) ReadLinked(editor workspace.Editor, uri string) (string, error) {
	home, root := a.projects.RootsFor(editor, &workspace.Location{URI: uri})
	settings, err := a.projects.Settings(root)
	if err != nil {
		return "", err
	}
	if root != home {
		if settings.LocalOnly {
			return "", errors.New("its project has local_only on")
		}
		editor = workspace.Editor{}
		a.projects.Secrets.LearnProject(root, settings)
	}
	view := a.projects.ViewWith(settings, editor, root)
	if err := view.WithheldURI(uri); err != nil {
		return "", err
	}
	name, inside := workspace.Relative(root, workspace.KeyOf(uri))
	if !inside {
		return "", fs.ErrNotExist // A file that exists is inside the project around it.
	}
	view.FetchBuffer(name)
	text, err := view.Read(name)
	a.projects.Secrets.Masker().Learn(text)
	return text, err
}

// Overwritten returns the texts that a file of root has had before the changes that commands, jobs
// and edits have made on disk since a moment, newest first. An editor may still show one of them.
func (a *Assistant) Overwritten(root, key string, since time.Time) []string {
	name, inside := workspace.Relative(root, key)
	now, err := workspace.ReadText(key)
	if !inside || err != nil {
		return nil
	}
	return a.projects.Get(root).Journal.Overwritten(name, now, since)
}
