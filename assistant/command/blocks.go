package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/command/plugin"
	"aiserve/assistant/command/workflow"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

var errNoBlock = errors.New("the last answer has no code block that this takes")

// pickBlock picks a code block: the one that is written out in the argument, or else the block of
// the last answer that the argument's last word numbers, or else that answer's only suitable
// block. It returns the rest of the argument too.
func pickBlock(log []history.Entry, argument string, suitable func(edit.Block) bool) (edit.Block, string, error) {
	if given := edit.Blocks(argument); len(given) == 1 && given[0].Unclosed == "" {
		return given[0], strings.TrimSpace(argument[:given[0].Start]), nil
	}
	answer, finish := lastReply(log)
	blocks := edit.Blocks(workspace.Decode(answer))
	if finish != model.Stop && len(blocks) > 0 && blocks[len(blocks)-1].Unclosed != "" {
		return edit.Block{}, "", errors.New("the last answer was cut off inside a code block")
	}
	if rest, n, numbered := cutLastNumber(argument); numbered {
		if n < 1 || n > len(blocks) || blocks[n-1].Unclosed != "" {
			return edit.Block{}, "", fmt.Errorf("the last answer has no complete code block %d", n)
		}
		return blocks[n-1], rest, nil
	}
	blocks = slices.DeleteFunc(blocks, func(b edit.Block) bool { return b.Unclosed != "" || strings.TrimSpace(b.Code) == "" || !suitable(b) })
	switch len(blocks) {
	case 0:
		return edit.Block{}, "", errNoBlock
	case 1:
		return blocks[0], argument, nil
	}
	return edit.Block{}, "", fmt.Errorf("the last answer has %d code blocks that this could mean: add the number of one, counting from 1", len(blocks))
}

func isShell(b edit.Block) bool {
	return slices.Contains([]string{"sh", "bash", "shell", "zsh", "console"}, b.Language)
}

func isSQL(b edit.Block) bool { return strings.Contains(b.Language, "sql") }

// Runnable reports whether /run takes a block.
func Runnable(plugins plugin.Catalog, b edit.Block) bool {
	_, processed := plugins.Processors[b.Language]
	return isShell(b) || isSQL(b) || processed
}

// extractCode takes the one code block of a text. It never guesses between two.
func extractCode(text, language string) (string, error) {
	blocks := edit.Blocks(workspace.Decode(text))
	if len(blocks) > 0 && blocks[len(blocks)-1].Unclosed != "" {
		return "", workflow.Failf("a code block is not closed")
	}
	in := func(wanted string) []edit.Block {
		return slices.DeleteFunc(slices.Clone(blocks), func(b edit.Block) bool { return !sameLanguage(b, wanted) })
	}
	if language != "" && len(in(language)) > 0 {
		blocks = in(language)
	} else if language != "" {
		blocks = in("") // small models often name none
	}
	if len(blocks) != 1 {
		return "", workflow.Failf("one code block is needed, and the text has %d%s", len(blocks), strings.TrimSuffix(" in "+language, " in "))
	} else if strings.TrimSpace(blocks[0].Code) == "" {
		return "", workflow.Failf("the code block is empty")
	}
	return blocks[0].Code, nil
}

// sameLanguage knows that py is python, and sqlite is sql.
func sameLanguage(b edit.Block, name string) bool {
	other := edit.Block{Language: name}
	known := extractors.Detect("x."+name, name, "")
	return b.Language == name || isSQL(b) && isSQL(other) || isShell(b) && isShell(other) ||
		known != nil && known == extractors.Detect("x."+b.Language, b.Language, "")
}
