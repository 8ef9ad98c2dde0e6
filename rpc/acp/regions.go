package acp

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"aiserve/assistant/workspace"
)

// Emacs' agent-shell pastes a region into the prompt's text, as a heading, an empty line and the lines:
//
//	cart.go:3-4
//
//	   3: func Total() int {
//	   4:     return 0
//
// One line has no number. A diagnostic is headed "cart.go:3:7: error: ...", and has an arrow before its line.
var (
	headingPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(?:-([1-9]\d{0,8})|:\d+: .*)$`)
	})
	numberedPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:   |-> )(\d{1,9}):(?: |$)`) })
	// splitPattern matches a block that agent-shell has cut out of the text, because it looks like a mention.
	splitPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^\pL\pN]?@`) })
)

// standIn holds the place of a block that is not text.
const standIn = "\uFFFC"

// withRegions replaces each pasted region with a resource, so that it is a selection and obeys the privacy rules.
func (b *messageBuilder) withRegions(blocks []sdk.ContentBlock) (result []sdk.ContentBlock) {
	text, others := flatten(blocks)
	var words strings.Builder
	// flush emits the words so far, and the blocks that stood among them.
	flush := func() {
		for i, piece := range strings.Split(words.String(), standIn) {
			if i > 0 {
				result, others = append(result, others[0]), others[1:]
			}
			if piece != "" {
				result = append(result, sdk.TextBlock(piece))
			}
		}
		words.Reset()
	}
	for lines := strings.Split(text, "\n"); len(lines) > 0; {
		length := 1
		if found, ok := b.regionAt(lines); ok {
			words.WriteString(found.before)
			flush()
			result, length = append(result, found.resource()), found.length
			words.WriteString(found.after)
		} else {
			words.WriteString(lines[0])
		}
		if lines = lines[length:]; len(lines) > 0 {
			words.WriteString("\n")
		}
	}
	flush()
	return result
}

// flatten joins a prompt into one text, since a region may have been cut into several blocks.
func flatten(blocks []sdk.ContentBlock) (text string, others []sdk.ContentBlock) {
	for _, block := range blocks {
		if block.Text == nil {
			text, others = text+standIn, append(others, block)
			continue
		}
		words := strings.ReplaceAll(block.Text.Text, standIn, " ")
		if strings.HasSuffix(text, standIn) || splitPattern().MatchString(words) && !strings.HasPrefix(words, "@") {
			text += words
		} else {
			text = keptApart(text, words)
		}
	}
	return text, others
}

// region is a paste of some lines of a file.
type region struct {
	link
	text          string // the lines without their numbers; "" if they are withheld
	length        int    // how many lines of the prompt it takes
	before, after string // what else those lines hold
}

func (r region) resource() sdk.ContentBlock {
	uri := r.uri + "#L" + strconv.Itoa(r.first) + "-" + strconv.Itoa(r.last)
	return sdk.ResourceBlock(sdk.EmbeddedResourceResource{TextResourceContents: &sdk.TextResourceContents{Uri: uri, Text: r.text}})
}

// regionAt reads the region whose heading is the first of lines. A diagnostic counts only if its file is withheld.
func (b *messageBuilder) regionAt(lines []string) (found region, ok bool) {
	const longestHeading = 4096
	if len(lines) < 3 || lines[1] != "" || len(lines[0]) > longestHeading {
		return found, false
	}
	heading := headingPattern().FindStringSubmatch(lines[0])
	if heading == nil {
		return found, false
	}
	found.before, found.uri = b.fileAtEnd(heading[1])
	found.first, _ = strconv.Atoi(heading[2]) // The pattern admits only numbers.
	found.last, _ = strconv.Atoi(heading[3])
	isDiagnostic := found.last == 0
	found.last = max(found.first, found.last)
	var pasted []string
	for _, line := range lines[2:] {
		number := numberedPattern().FindString(line)
		if number == "" {
			break
		}
		pasted = append(pasted, line[len(number):])
	}
	if len(pasted) == 0 && !isDiagnostic && found.first == found.last {
		pasted = lines[2:3]
	}
	if len(pasted) == 0 {
		return found, false
	}
	found.length = 2 + len(pasted)
	body := strings.Join(pasted, "\n")
	current, err := b.assistant.ReadLinked(b.editor, found.uri)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, workspace.ErrTooLarge), errors.Is(err, workspace.ErrBinary), err == nil && isDiagnostic:
		return found, false
	case err != nil:
		found.after = strings.Repeat(standIn, strings.Count(lines[0][len(found.before):]+body, standIn))
		return found, true
	}
	found.text, found.after = splitPaste(body, strings.Split(current, "\n"), found.first, found.last)
	return found, !strings.Contains(heading[1][len(found.before):], standIn)
}

// splitPaste parts a file's lines from what the user has typed after them. If the paste is
// no longer what the file holds, all of it stays among the user's words.
func splitPaste(pasted string, file []string, first, last int) (text, after string) {
	if last <= len(file) {
		text = strings.Join(file[first-1:last], "\n")
	}
	if rest, ok := strings.CutPrefix(pasted, text); ok && text != "" {
		return text, rest
	}
	if first == last && strings.Contains(text, pasted) {
		return text, " `" + pasted + "`" // It is a part of the line.
	}
	return text, "\n\n" + pasted
}

// fileAtEnd finds the path that ends a line's start. The path may hold spaces, and the user's words may stand before it.
// If no file exists, it takes the last word, which may name a new buffer.
func (b *messageBuilder) fileAtEnd(text string) (before, uri string) {
	for start := 0; ; {
		name := text[start:]
		candidates := []string{name}
		if !filepath.IsAbs(name) { // A diagnostic's path starts with the folder's own name.
			candidates = []string{filepath.Join(b.root, name), filepath.Join(b.root, strings.TrimPrefix(name, filepath.Base(b.cwd)+"/"))}
		}
		for _, path := range candidates {
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				return text[:start], workspace.URIOf(path)
			}
		}
		gap := strings.IndexAny(name, " \t"+standIn)
		if gap < 0 {
			return text[:start], workspace.URIOf(candidates[0])
		}
		if start += gap + 1; strings.HasPrefix(name[gap:], standIn) {
			start += len(standIn) - 1
		}
	}
}
