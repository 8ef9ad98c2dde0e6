package edit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	before := linesOf(old + "\n")
	return slices.ContainsFunc(linesOf(code), func(line string) bool {
		removed, ok := strings.CutPrefix(line, "-")
		ok = ok && !blank(removed) && slices.Contains(before, removed) && strings.Contains("\n"+code, "\n+")
		return (ok || strings.HasPrefix(line, "<<<<<<< ")) && !slices.Contains(before, line)
	})
}

var (
	elision = sync.OnceValue(func() *regexp.Regexp {
		const (
			opening = `^\s*(?://+|#+|--|/\*+|\*|<!--|\{/\*|;+)[\s(\[]*`
			dots    = `(?:\.\.\.|…)`
			left    = `(?:unchanged|existing|remaining|rest of|same as|as before|previous|original|omitted|other (?:code|methods|functions|fields)|其余|不变|省略)`
		)
		return regexp.MustCompile(`(?i)` + opening + `(?:` + dots + `.*` + left + `|.*` + left + `.*` + dots + `)|` +
			`(?://|#|--|/\*)[\s(\[]*(?:` + dots + `[\s)\]*/]*$|(?:the )?(?:rest of|remainder of|remaining|existing) .*\b(?:code|function|method|file|class|implementation|logic|body|unchanged|same|here)\b|` +
			`.*\b(?:(?:remains?|stays?|is|are|left) (?:unchanged|the same)|omitted for brevity|same as before)|unchanged\b|.*(?:其余|其他).*不变)|^\s*` + dots + `(?:\s*$| .*` + left + `)`)
	})
	refusal = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[\s/#]*(?:(?:I.m sorry|I am sorry|sorry|I apologi[sz]e),? (?:but )?I\b|I (?:can.?t|cannot|won.t) (?:help|assist|do)|as an AI\b|(?:很?抱歉|对不起).{0,3}我).*\s*$`)
	})
	marker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\[(?:line \d+|\d+ more lines[^\]]*)\]\s*$|\[…\]|\[… .* …\]`)
	})
)

// CheckComplete refuses a new text in which a remark such as "// ... rest unchanged" stands in
// the place of code, or which repeats one of aiserve's own marks for text that was left out. The
// same remark passes where it was there before, or takes nothing's place.
func CheckComplete(before, after string) error {
	old := linesOf(before)
	known := func(line string) bool {
		return slices.ContainsFunc(old, func(l string) bool { return strings.TrimSpace(l) == strings.TrimSpace(line) })
	}
	hunks, lost := hunksOf(old, linesOf(after)), 0
	for _, h := range hunks {
		lost += h.end - h.start - len(h.lines)
	}
	for _, h := range hunks {
		replaces := h.end > h.start && slices.ContainsFunc(old[h.start:h.end], func(l string) bool { return !blank(l) && !remark(l) && strings.TrimSpace(l) != "pass" })
		for _, line := range h.lines {
			if (marker().MatchString(line) || (replaces || lost > 0) && elision().MatchString(line)) && !known(line) {
				return fmt.Errorf("the line %q stands in for code that was left out", strings.TrimSpace(line))
			}
		}
	}
	return nil
}

func remark(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "*") || strings.HasPrefix(line, "--")
}
