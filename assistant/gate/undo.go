package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
)

// Undo takes back the conversation's last edit. If the conversation has made none, it takes back the workspace's.
type Undo struct{}

// authorize does not ask, because the user has asked for the undo.
func (Undo) authorize(_ context.Context, approver approver) (action, error) {
	s := approver.session
	return func(ctx context.Context, _ *session.ToolCall) (Result, error) {
		s.LoadAll()
		log := s.Log()
		if !slices.ContainsFunc(log, history.Is[*history.Edit]) {
			other, err := s.Home.History.LastEdited()
			if err != nil {
				return Result{}, err
			}
			log, _ = s.Home.History.Entries(other) // It has just been read.
		}
		undone := map[string]bool{}
		for _, entry := range slices.Backward(log) {
			switch entry := entry.(type) {
			case *history.Undo:
				undone[entry.Undoes] = true
			case *history.Edit:
				if !undone[entry.ID] {
					return undoEdit(ctx, s, entry, history.Last[history.Question](log).ID)
				}
			}
		}
		return Result{Text: "There is no edit to take back.\n"}, nil
	}, nil
}

func undoEdit(ctx context.Context, s *session.Session, entry *history.Edit, turn string) (Result, error) {
	set, err := restoreChanges(s, entry.ID, entry.Files)
	if err == nil {
		set, err = applier{s, entry.Root}.apply(ctx, set.Inverse())
	}
	if err != nil {
		return Result{}, fmt.Errorf("nothing was undone: %w", err)
	}
	showEdit(s, set)
	paths := strings.Join(set.Paths(), ", ")
	s.Append(&history.Undo{Header: history.NewHeader(entry.Conversation, turn, ""), Undoes: entry.ID})
	s.Append(&history.Note{Header: history.NewHeader(entry.Conversation, turn, "(I have undone your edit to "+paths+".)")})
	return Result{Text: "The edit to " + paths + " is undone.\n", Applied: set}, nil
}
