package console

import (
	"fmt"
	"slices"

	"aiserve/assistant/event"
	"aiserve/assistant/support/textutil"
	"aiserve/cmd/aiserve/render"
)

// recalled is how many of the newest conversations Up and Ctrl+R reach into.
const recalled = 30

// recap shows where the conversation stands: its title, and its last turn.
func (c *chat) recap() {
	transcript, _ := c.assistant.Transcript(c.turn.Editor, nil, c.turn.Conversation) // a turn says what is wrong with it
	turns := transcript.Questions()
	if len(turns) == 0 {
		return
	}
	c.page.Gap()
	c.page.Note(render.Dim, "── ", fmt.Sprintf("%s, at turn %d", transcript.Title, len(turns)))
	last := turns[len(turns)-1]
	c.echo(last.Text)
	c.page.Gap()
	c.page.NewAnswer()
	v := &view{page: c.page}
	for _, e := range last.Events {
		v.show(e)
	}
	if last.Error != nil {
		v.show(event.Notice{Text: last.Error.Text})
	}
}

// history lists this run's inputs and then the stored questions, newest first. With no file of
// its own, it holds no secret, and nothing that was deleted.
func (c *chat) history() (inputs []string) {
	all := slices.Clone(c.inputs)
	conversations, _ := c.assistant.Conversations(c.turn.Editor, nil, "", recalled) // likewise
	for _, conversation := range conversations {
		transcript, _ := c.assistant.Transcript(c.turn.Editor, nil, conversation.ID)
		for _, turn := range slices.Backward(transcript.Turns) {
			all = append(all, textutil.Printable(turn.Text))
		}
	}
	seen := map[string]bool{"": true}
	for _, input := range all {
		if !seen[input] {
			inputs, seen[input] = append(inputs, input), true
		}
	}
	return inputs
}
