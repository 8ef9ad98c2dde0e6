package command

import (
	"cmp"
	"context"
	"os"
	"slices"

	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

const maxImages = 8

// attachedImages returns the images that /image has attached since the last question.
func attachedImages(s *session.Session) (images []model.Image) {
	for _, entry := range history.Since[history.Question](s.Log()) {
		if picture, ok := entry.(*history.Picture); ok {
			images = append(images, picture.Images...)
		}
	}
	return images
}

// images returns the attached images, followed by the given ones.
func (e *Env) images(given []session.Image) (images []model.Image, _ error) {
	s := e.Session
	if e.replaces == "" { // Otherwise the attached ones went with the replaced turn, and are among the given ones.
		images = attachedImages(s)
	}
	if len(images)+len(given) > maxImages {
		return nil, event.BadRequest("a question takes %d images at most", maxImages)
	}
	for _, each := range given {
		image, err := each.Load(s.Home.Root, s.Projects.UserHome())
		if err != nil {
			return nil, err
		}
		images = append(images, image)
	}
	return images, nil
}

func attachImage(ctx context.Context, env *Env, argument string) (Result, error) {
	s := env.Session
	path, question, err := cutWord(argument)
	if info, missing := os.Stat(session.UserPath(argument, s.Home.Root, s.Projects.UserHome())); missing == nil && !info.IsDir() {
		path, question = argument, "" // Screenshots have spaces in their names.
	} else if path == "" {
		return Result{}, cmp.Or(err, event.BadRequest("write /image PATH, and a question if you like"))
	}
	given := append(slices.Clip(env.message.Images), session.Image{Path: path})
	if question != "" {
		env.message.Text, env.message.Images = question, given
		return env.answer(ctx, env.aboutSelection(question))
	}
	images, err := env.images(given)
	if err != nil {
		return Result{}, err
	}
	s.Append(&history.Picture{Header: s.Header(""), Images: images[len(images)-len(given):]})
	return reply("%s goes with your next question.\n", textutil.Literal(images[len(images)-1].Name))
}
