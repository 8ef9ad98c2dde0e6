package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/workspace"
)

// ErrNoCode means that a reply is prose, such as a refusal or a question.
var ErrNoCode = errors.New("the reply has no code block")

// Payload picks the block that replaces old. fits says whether a block's language is the file's.
func Payload(reply, old string, fits func(language string) bool) (string, error) {
	blocks := Blocks(workspace.Decode(reply))
	if len(blocks) == 0 {
		return "", ErrNoCode
	}
	if blocks[len(blocks)-1].Unclosed != "" {
		return "", errors.New("a code block is not closed")
	}
	for _, aside := range []func(Block) bool{
		func(b Block) bool { return strings.TrimSpace(b.Code) == strings.TrimSpace(old) }, // "before"
		func(b Block) bool { return b.Language != "" && !fits(b.Language) },               // how to run it
	} {
		if rest := slices.DeleteFunc(slices.Clone(blocks), aside); len(rest) > 0 {
			blocks = rest
		}
	}
	switch block := blocks[0]; {
	case len(blocks) > 1:
		return "", fmt.Errorf("the reply has %d code blocks, and it is not clear which is the replacement", len(blocks))
	case refusal().MatchString(block.Code) && !refusal().MatchString(old):
		return "", ErrNoCode
	case blank(block.Code):
		return "", errors.New("the code block is empty")
	case (block.Language == "diff" || block.Language == "patch") && !fits(block.Language), isDiffOf(block.Code, old):
		return "", errors.New("the code block is a diff, not the code itself")
	}
	return blocks[0].Code, nil
}

// isDiffOf reports whether code marks what it would take from old, and does not simply replace it.
func isDiffOf(code, old string) bool {
	before, adds := tally(linesOf(old+"\n")), strings.Contains("\n"+code, "\n+")
	return slices.ContainsFunc(linesOf(code), func(line string) bool {
		removed, ok := strings.CutPrefix(line, "-")
		ok = ok && !blank(removed) && before[removed] > 0 && adds
		return (ok || strings.HasPrefix(line, "<<<<<<< ")) && before[line] == 0
	})
}

var refusal = lazyPattern(`(?i)^[\s/#]*(?:(?:I.m sorry|I am sorry|sorry|I apologi[sz]e),? (?:but )?I\b|I (?:can.?t|cannot|won.t) (?:help|assist|do)|as an AI\b|(?:很?抱歉|对不起).{0,3}我).*\s*$`)
