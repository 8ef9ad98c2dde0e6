package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aiserve/assistant/session/history"
)

// goBack makes the turn the replacement of an earlier one. Nothing is given up until its question is stored.
func (t *running) goBack(id string) error {
	t.loadWhole()
	at := slices.IndexFunc(t.entries, func(e history.Entry) bool { return e.ID == id && e.Kind == history.Question })
	if at < 0 {
		return badTurn("this conversation has no turn %.40q", id)
	}
	old := t.entries[at]
	if t.replaces = id; t.Location == nil {
		t.Location, t.oldTarget = old.Asked.Location, old.Asked.Target
		t.findCode()
	}
	t.Input, t.entries = cmp.Or(t.Input, old.Asked.Input), history.Rewound(t.entries, id)
	if len(t.Images) == 0 {
		attached, _ := t.images() // by /image, and so still in the log
		for _, image := range old.Images[min(len(attached), len(old.Images)):] {
			t.Images = append(t.Images, Image{Name: image.Name, Data: image.Data})
		}
	}
	return nil
}

// askAgain runs text in the place of a turn, about what that turn was about.
func (t *running) askAgain(ctx context.Context, turn history.Turn, text string) (string, error) {
	t.Location, t.Text = nil, text
	if err := t.goBack(turn.Question.ID); err != nil {
		return "", err
	}
	return "", t.dispatch(ctx)
}

// numberedTurn reads a turn's number in /turns, which may be left out for the last one.
func (t *running) numberedTurn(argument string) (turn history.Turn, rest string, err error) {
	if !t.loadWhole() {
		return turn, "", errors.New("that needs all the turns of this conversation")
	}
	turns := history.AllTurns(t.entries)
	word, rest := firstArgument(argument)
	n, err := strconv.Atoi(word)
	if err != nil {
		n, rest = len(turns), argument
	}
	if len(turns) == 0 {
		return turn, "", badTurn("this conversation has no turns yet")
	} else if n < 1 || n > len(turns) {
		return turn, "", badTurn("this conversation has turns 1 to %d (/turns lists them)", len(turns))
	}
	return turns[n-1], rest, nil
}

func (t *running) listTurns(context.Context, string) (string, error) {
	t.loadWhole()
	var out strings.Builder
	for i, turn := range history.AllTurns(t.entries) {
		fmt.Fprintf(&out, "%d. %s\n", i+1, turn.Question.Title)
	}
	return cmp.Or(out.String(), "This conversation has no turns yet.\n"), nil
}

func (t *running) retry(ctx context.Context, argument string) (string, error) {
	turn, rest, err := t.numberedTurn(argument)
	if err != nil {
		return "", err
	} else if rest != "" {
		return "", badTurn("/retry asks the same again, and /redo QUESTION asks something else")
	} else if turn.Question.Asked.Step {
		return "", badTurn("“%s” is one step of a longer job, and cannot be retried alone: to repeat all the steps, give the job's command again", turn.Question.Title)
	}
	return t.askAgain(ctx, turn, turn.Question.Typed())
}

func (t *running) redo(ctx context.Context, argument string) (string, error) {
	turn, text, err := t.numberedTurn(argument)
	if err != nil {
		return "", err
	} else if text == "" {
		return "", badTurn("write /redo, a turn's number and the new question")
	}
	return t.askAgain(ctx, turn, text)
}

func (t *running) amend(_ context.Context, argument string) (string, error) {
	turn, text, err := t.numberedTurn(argument)
	if err != nil {
		return "", err
	} else if text == "" {
		return "", badTurn("write /amend, a turn's number and the new answer")
	}
	entry := t.newEntry(history.Amend)
	entry.Turn, entry.Text = turn.Question.ID, t.assistant.Mask(text)
	t.record(entry)
	if _, recent := history.Summarised(t.entries); !slices.ContainsFunc(recent, func(r history.Turn) bool { return r.Question.ID == entry.Turn }) {
		t.notice("That turn is summarised or cleared, so the model does not see the change.")
	}
	t.outcome.Reload = true
	return fmt.Sprintf("The answer to “%s” is now your text.\n", turn.Question.Title), nil
}

func (t *running) forget(_ context.Context, argument string) (string, error) {
	turn, _, err := t.numberedTurn("")
	if err != nil {
		return "", err
	} else if argument != "" {
		return "", badTurn("/forget deletes the last turn, and takes no argument")
	}
	t.home.history.Save(history.NewEntry(t.outcome.Conversation, history.Start)) // so that the id outlives its only turn
	if err := t.erased(t.home.history.Forget(turn.Question)); err != nil {
		return "", err
	}
	t.outcome.Reload = true
	text := fmt.Sprintf("The turn “%s” is deleted.", turn.Question.Title)
	if turn.Question.Replaces != "" {
		text += " What it had replaced is back."
	}
	return text + "\n", nil
}
