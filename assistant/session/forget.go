package session

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"aiserve/assistant/session/answerdoc"
	"aiserve/assistant/session/history"
)

// Forget deletes a conversation's last turn, from the history and from the answer document.
func (p *Project) Forget(question *history.Question) error {
	conversation := question.Conversation
	before, err := p.History.Entries(conversation)
	if err != nil {
		return err
	}
	// The conversation's ID must outlive its only turn.
	p.save(&history.Start{Header: history.NewHeader(conversation, "", "")})
	err = p.History.Forget(question)
	if err != nil && !errors.Is(err, history.ErrLingers) {
		return err
	}

	removal := answerdoc.Removal{Turn: markdownOf(before, question), Mask: p.secrets.Mask}
	remaining, _ := p.Transcript(conversation, 0) // It only tells the turn from others that have its title.
	for _, turn := range remaining.Questions() {
		removal.Kept = append(removal.Kept, turn.Markdown())
	}
	path := p.answerPath(conversation)
	if failure := cmp.Or(answerdoc.NoteDeletion(path, question.ID), removal.ApplyToFile(path)); failure != nil {
		return fmt.Errorf("the turn is deleted from the history, but not from the answer document: %w", failure)
	}
	return err
}

// markdownOf returns all that a document may show of a turn: its own answers, and any text that /amend put in their place.
func markdownOf(entries []history.Entry, question *history.Question) (markdown string) {
	for _, turn := range history.AllTurns(slices.DeleteFunc(slices.Clone(entries), history.Is[*history.Amend])) {
		if turn.Question.ID == question.ID {
			markdown = replay(turn, nil).Markdown()
		}
	}
	for _, entry := range entries {
		if amend, ok := entry.(*history.Amend); ok && amend.Turn == question.ID {
			markdown += "\n\n" + amend.Text
		}
	}
	return markdown
}

func (p *Project) answerPath(conversation string) string {
	return filepath.Join(p.Dir, AnswersFolder, conversation+".md")
}
