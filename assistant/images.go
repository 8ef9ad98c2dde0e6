package assistant

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Image is a picture that goes with a question: a file, or else its bytes with a name.
type Image struct {
	Path string `json:"path"`
	Name string `json:"name"`
	Data []byte `json:"data"`
}

const (
	maxImages     = 8
	maxImageBytes = 5 << 20 // the least that any provider takes
)

// load reads the image. Its bytes must be a picture's, so this is no way to send another file.
func (i Image) load(root, home string) (image model.Image, err error) {
	if i.Path != "" {
		if i.Data, err = workspace.ReadStart(userPath(i.Path, root, home), maxImageBytes+1); err != nil {
			return image, badTurn("cannot read the image %s: %w", i.Path, err)
		}
	}
	image = model.Image{Name: textutil.Brief(filepath.Base(cmp.Or(i.Name, i.Path, "image")), textutil.TitleLength), Type: http.DetectContentType(i.Data), Data: i.Data}
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, image.Type) {
		return image, badTurn("%s is not a PNG, JPEG, GIF or WebP image", image.Name)
	} else if len(image.Data) > maxImageBytes {
		return image, badTurn("%s is larger than %d MB: scale it down", image.Name, maxImageBytes>>20)
	}
	return image, nil
}

// images returns those of the turn, and those that /image has attached since the last question.
func (t *running) images() (images []model.Image, err error) {
	for _, entry := range history.Since(t.entries, history.Question) {
		images = append(images, entry.Images...)
	}
	if len(images)+len(t.Images) > maxImages {
		return nil, badTurn("a question takes %d images at most", maxImages)
	}
	for _, given := range t.Images {
		image, err := given.load(t.home.root, t.assistant.userHome())
		if err != nil {
			return nil, err
		}
		image.Name = t.assistant.Mask(image.Name)
		images = append(images, image)
	}
	return images, nil
}

func (t *running) attachImage(ctx context.Context, argument string) (string, error) {
	path, text := firstArgument(argument)
	if info, err := os.Stat(userPath(argument, t.home.root, t.assistant.userHome())); err == nil && !info.IsDir() {
		path, text = argument, "" // screenshots have spaces in their names
	} else if path == "" {
		return "", badTurn("write /image PATH, and a question if you like")
	}
	if t.Images = append(t.Images, Image{Path: path}); text != "" {
		t.Text = text
		return "", t.ask(ctx, question{text: text})
	}
	images, err := t.images()
	if err != nil {
		return "", err
	}
	entry := t.newEntry(history.Picture)
	entry.Images = images[len(images)-len(t.Images):]
	t.record(entry)
	return fmt.Sprintf("%s goes with your next question.\n", images[len(images)-1].Name), nil
}
