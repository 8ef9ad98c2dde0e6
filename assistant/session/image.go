package session

import (
	"cmp"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Image is a picture that the user gives: a file, or else its bytes with a name.
type Image struct {
	Path string `json:"path"`
	Name string `json:"name"`
	Data []byte `json:"data"`
	// Earlier names an image of the turn that the question replaces, from 1.
	Earlier int `json:"earlier"`
}

// maxImageBytes is the size that every provider accepts.
const maxImageBytes = 5 << 20

// Load reads the image. Its bytes must be a picture's, so that it cannot be used to send another file.
func (i Image) Load(root, home string) (image model.Image, err error) {
	if i.Path != "" {
		if i.Data, err = workspace.ReadStart(UserPath(i.Path, root, home), maxImageBytes+1); err != nil {
			return image, event.BadRequest("cannot read the image %s: %w", i.Path, err)
		}
	}
	name := textutil.Brief(filepath.Base(cmp.Or(i.Name, i.Path, "image")), textutil.TitleLength)
	image = model.Image{Name: name, Type: http.DetectContentType(i.Data), Data: i.Data}
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, image.Type) {
		return image, event.BadRequest("%s is not a PNG, JPEG, GIF or WebP image", image.Name)
	}
	if len(image.Data) > maxImageBytes {
		return image, event.BadRequest("%s is larger than %d MB: scale it down", image.Name, maxImageBytes>>20)
	}
	return image, nil
}

// UserPath makes a path absolute that the user has typed. It may start with "~/", or be relative to root.
func UserPath(path, root, home string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(home, rest)
	}
	if !filepath.IsAbs(path) {
		return filepath.Join(root, path)
	}
	return path
}
