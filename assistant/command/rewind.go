package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
)

// replaceTurn makes this turn the replacement of an earlier one. What the user has not given anew
// comes from the earlier turn. Nothing is lost until the new question is stored.
func (e *Env) replaceTurn(id string) error {
	old, err := e.Session.Rewind(id)
	if err != nil {
		return err
	}
	e.replaces = id
	if e.message.Location == nil {
		e.message.Location, e.oldTarget = old.Asked.Location, old.Asked.Target
	}
	e.Session.SetLocation(e.message.Location)
	e.message.Input = cmp.Or(e.message.Input, old.Asked.Input)
	return e.reuseImages(old.Images)
}

// reuseImages gives the message the images of the turn that it replaces: all of them, or those that it names.
func (e *Env) reuseImages(old []model.Image) error {
	if e.message.Images == nil {
		for _, image := range old {
			e.message.Images = append(e.message.Images, session.Image{Name: image.Name, Data: image.Data})
		}
		return nil
	}
	e.message.Images = slices.Clone(e.message.Images)
	for i, image := range e.message.Images {
		if n := image.Earlier; n < 0 || n > len(old) {
			return event.BadRequest("that turn has no image %d", n)
		} else if n > 0 {
			e.message.Images[i] = session.Image{Name: old[n-1].Name, Data: old[n-1].Data}
		}
	}
	return nil
}

// askAgain handles text in the place of a turn, about the code that the turn was about.
func askAgain(ctx context.Context, env *Env, turn history.Turn, text string) (Result, error) {
	again := &Env{Deps: env.Deps, message: env.message}
	again.message.Text, again.message.Location = text, nil
	if err := again.replaceTurn(turn.Question.ID); err != nil {
		return Result{}, err
	}
	return dispatch(ctx, again)
}

// numberedTurn reads a turn's number in /turns from the start of an argument. With no number it returns the last turn.
func numberedTurn(s *session.Session, argument string) (turn history.Turn, rest string, err error) {
	if !s.LoadAll() {
		return turn, "", errors.New("that needs all the turns of this conversation")
	}
	turns := history.AllTurns(s.Log())
	word, rest, _ := cutWord(argument) // A word with an open quote is no number.
	n, err := strconv.Atoi(word)
	if err != nil {
		n, rest = len(turns), argument
	}
	switch {
	case len(turns) == 0:
		return turn, "", event.BadRequest("this conversation has no turns yet")
	case n < 1 || n > len(turns):
		return turn, "", event.BadRequest("this conversation has turns 1 to %d (/turns lists them)", len(turns))
	}
	return turns[n-1], rest, nil
}

func listTurns(_ context.Context, env *Env, _ string) (Result, error) {
	env.Session.LoadAll()
	var out strings.Builder
	for i, turn := range history.AllTurns(env.Session.Log()) {
		fmt.Fprintf(&out, "%d. %s\n", i+1, turn.Question.Title)
	}
	return Result{Text: cmp.Or(out.String(), "This conversation has no turns yet.\n")}, nil
}

func retry(ctx context.Context, env *Env, argument string) (Result, error) {
	turn, rest, err := numberedTurn(env.Session, argument)
	switch {
	case err != nil:
		return Result{}, err
	case rest != "":
		return Result{}, event.BadRequest("/retry asks the same again, and /redo QUESTION asks something else")
	case turn.Question.Asked.Step:
		return Result{}, event.BadRequest("“%s” is one step of a longer job, and cannot be retried alone: to repeat all the steps, give the job's command again", turn.Question.Title)
	}
	return askAgain(ctx, env, turn, turn.Question.Typed())
}

func redo(ctx context.Context, env *Env, argument string) (Result, error) {
	turn, text, err := numberedTurn(env.Session, argument)
	if err != nil {
		return Result{}, err
	}
	if text == "" {
		return Result{}, event.BadRequest("write /redo, a turn's number and the new question")
	}
	return askAgain(ctx, env, turn, text)
}

func amend(_ context.Context, env *Env, argument string) (Result, error) {
	s := env.Session
	turn, text, err := numberedTurn(s, argument)
	if err != nil {
		return Result{}, err
	}
	if text == "" {
		return Result{}, event.BadRequest("write /amend, a turn's number and the new answer")
	}
	s.Append(&history.Amend{Header: history.NewHeader(s.ID, turn.Question.ID, text)})
	_, recent := history.Summarised(s.Log())
	if !slices.ContainsFunc(recent, func(each history.Turn) bool { return each.Question.ID == turn.Question.ID }) {
		s.UI.Notice("That turn is summarised or cleared, so the model does not see the change.")
	}
	return Result{Text: fmt.Sprintf("The answer to “%s” is now your text.\n", turn.Question.Title), Reload: true}, nil
}

func forget(_ context.Context, env *Env, argument string) (Result, error) {
	s := env.Session
	turn, _, err := numberedTurn(s, "")
	if err != nil {
		return Result{}, err
	}
	if argument != "" {
		return Result{}, event.BadRequest("/forget deletes the last turn, and takes no argument")
	}
	if err := checkDeleted(s, s.Home.Forget(turn.Question)); err != nil {
		return Result{}, err
	}
	// The reply may be written into the answer document, so it must not quote the turn.
	text := fmt.Sprintf("Turn %d is deleted.", len(history.AllTurns(s.Log())))
	if turn.Question.Replaces != "" {
		text += " What it had replaced is back."
	}
	return Result{Text: text + "\n", Reload: true}, nil
}
