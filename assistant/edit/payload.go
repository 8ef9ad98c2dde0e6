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

// Block is a fenced code block of a reply.
type Block struct {
	Language, Code string
	Start, End     int    // in the reply, with its fences
	Unclosed       string // the fence that it lacks
}

// Blocks finds the code blocks in Markdown. Models seldom lengthen the outer fence when the code
// holds fences itself, so an inner one that names a language is taken to open a nested block.
func Blocks(markdown string) (blocks []Block) {
	var open *Block
	var indent string
	offset, nested, codeStart := 0, 0, 0
	for line := range strings.Lines(markdown) {
		fence, info := fenceIn(line)
		switch offset += len(line); {
		case open == nil && fence != "":
			open = &Block{Language: strings.ToLower(append(strings.Fields(info), "")[0]), Start: offset - len(line), Unclosed: fence}
			indent, codeStart = indentOf(line), offset
		case open == nil || !strings.HasPrefix(fence, open.Unclosed):
		case info != "":
			nested++
		case nested > 0:
			nested--
		case len(indentOf(line)) < len(indent)+4 && !strings.Contains(indentOf(line), "\t"):
			open.Code = strings.ReplaceAll(markdown[codeStart-1:offset-len(line)], "\n"+indent, "\n")[1:]
			open.End, open.Unclosed = offset, ""
			blocks, open = append(blocks, *open), nil
		}
	}
	if open != nil {
		open.Code, open.End = markdown[codeStart:], len(markdown)
		blocks = append(blocks, *open)
	}
	return blocks
}

func fenceIn(line string) (fence, info string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	info = strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") {
		return "", ""
	}
	return line[:len(line)-len(info)], strings.TrimSpace(info)
}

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
