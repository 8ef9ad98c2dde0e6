package plugin

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"aiserve/assistant/support/spelling"
	"aiserve/assistant/workspace"
)

const (
	maxPromptBytes = 64 << 10
	argumentsMark  = "$ARGUMENTS"
)

// Question is the prompt, with what the user typed after the command.
func (p Plugin) Question(arguments string) string {
	if strings.Contains(p.Prompt, argumentsMark) {
		return strings.TrimSpace(strings.ReplaceAll(p.Prompt, argumentsMark, arguments))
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
	header, body, err := cutHeader(text)
	if err == nil {
		err = p.readSettings(header)
	}
	if p.Prompt = strings.TrimSpace(body); err == nil && p.Prompt == "" {
		return errors.New("it holds no prompt")
	}
	if p.Description == "" {
		p.Description, _, _ = strings.Cut(strings.TrimLeft(p.Prompt, "# "), "\n")
	}
	return err
}

// cutHeader divides a file at the end of its front matter. The header keeps its line numbers.
func cutHeader(text string) (header, body string, err error) {
	offset, opened := 0, false
	for line := range strings.Lines(text) {
		switch bare := strings.TrimSpace(line); {
		case bare == "---" && opened:
			return header, text[offset+len(line):], nil
		case opened:
			header += line
		case bare == "---" || bare == "":
			header, opened = header+"\n", bare != ""
		default:
			return "", text, nil
		}
		offset += len(line)
	}
	if opened {
		return "", "", errors.New("the settings at its top need a closing line of ---")
	}
	return "", text, nil
}

func (p *Plugin) readSettings(header string) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(header), &document); err != nil {
		return fmt.Errorf(`%w (put a text in quotes if it holds ": ")`, err)
	} else if len(document.Content) == 0 {
		return nil
	} else if top := document.Content[0]; top.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: write each setting as key: value", top.Line)
	}
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		if err := p.set(strings.ToLower(pair[0].Value), pair[1]); err != nil {
			return fmt.Errorf("line %d: %w", pair[0].Line, err)
		}
	}
	return nil
}

func (p *Plugin) set(key string, value *yaml.Node) error {
	var on bool
	isFlag := value.Decode(&on) == nil
	switch {
	case key == "arguments" && value.Kind == yaml.SequenceNode && len(value.Content) == 1: // [FOCUS] is a list to YAML
		p.Arguments = "[" + value.Content[0].Value + "]"
	case !slices.Contains(promptKeys(), key):
		return fmt.Errorf("there is no setting %.40q%s", key, spelling.Hint(key, promptKeys()))
	case value.Kind != yaml.ScalarNode:
		return fmt.Errorf("%s must be one value: put it in quotes", key)
	case key == "description":
		p.Description = value.Value
	case key == "arguments":
		p.Arguments = value.Value
	case key == "model" && p.InWorkspace: // it could send the code elsewhere, or at a higher price
		return errors.New("a workspace's prompt cannot choose a model")
	case key == "model":
		p.Model = value.Value
	case key == "edit" && !isFlag:
		return errors.New("edit must be true or false")
	case key == "edit":
		p.Edits = on
	case !isFlag:
		p.Action = value.Value
	case on:
		p.Action = p.Name
	}
	return nil
}

func promptKeys() []string { return []string{"description", "arguments", "action", "edit", "model"} }
