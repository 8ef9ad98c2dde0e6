package plugin

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"aiserve/assistant/support/frontmatter"
	"aiserve/assistant/support/spelling"
	"aiserve/assistant/workspace"
)

const (
	maxPromptBytes = 64 << 10
	argumentsMark  = "$ARGUMENTS"
)

// Question is the prompt, with what the user typed after the command.
func (p Plugin) Question(arguments string) string {
	marks := []string{argumentsMark, arguments}
	if p.Format != Own {
		for i, word := range slices.Backward(strings.Fields(arguments)) { // $10 must be tried before $1.
			marks = append(marks, fmt.Sprint("$", i+1), word)
		}
	}
	if question := strings.NewReplacer(marks...).Replace(p.Prompt); question != p.Prompt || strings.Contains(p.Prompt, argumentsMark) {
		return strings.TrimSpace(question)
	}
	return strings.TrimSpace(p.Prompt + "\n\n" + arguments)
}

func (p *Plugin) readPrompt(info fs.FileInfo) error {
	if info.Size() > maxPromptBytes {
		return fmt.Errorf("a prompt holds %d KB at most", maxPromptBytes>>10)
	}
	text, err := workspace.ReadText(p.Path)
	if err != nil {
		return err
	}
	document, err := frontmatter.Parse(text)
	if err != nil {
		return err
	}
	for _, field := range document.Fields {
		if err := p.set(field); err != nil {
			return fmt.Errorf("line %d: %w", field.Line, err)
		}
	}
	if p.Prompt = document.Body; p.Prompt == "" {
		return errors.New("it holds no prompt")
	}
	if p.Description == "" {
		p.Description, _, _ = strings.Cut(strings.TrimLeft(p.Prompt, "# "), "\n")
	}
	return nil
}

// set passes over the keys of other assistants, but not a misspelling of one of ours.
func (p *Plugin) set(field frontmatter.Field) error {
	on, isFlag := field.Flag()
	switch key := field.Key; {
	case key == "description":
		p.Description = field.Text()
	case key == "arguments" || key == "argument-hint":
		p.Arguments = field.Text()
	case key == "edit" && !isFlag:
		return errors.New("edit must be true or false")
	case key == "edit":
		p.Edits = on
	case key == "action" && !isFlag:
		p.Action = field.Text()
	case key == "action" && on:
		p.Action = p.Name
	case key == "action" || key == "mode" || p.Format != Own: // Copilot's mode is no misspelling of model.
	case key == "model" && p.InWorkspace: // it could send the code elsewhere, or at a higher price
		return errors.New("a workspace's prompt cannot choose a model")
	case key == "model":
		p.Model = field.Text()
	case spelling.Nearest(key, promptKeys()) != "":
		return fmt.Errorf("there is no setting %.40q%s", key, spelling.Hint(key, promptKeys()))
	}
	return nil
}

func promptKeys() []string { return []string{"description", "arguments", "action", "edit", "model"} }
