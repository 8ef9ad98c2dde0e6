package edit

import "strings"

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
		case len(indentOf(line)) < len(indent)+4 && !strings.Contains(strings.TrimPrefix(indentOf(line), indent), "\t"):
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

// Closed returns Markdown with the fence that its last code block lacks, if it lacks one.
func Closed(markdown string) string {
	if blocks := Blocks(markdown); len(blocks) > 0 && blocks[len(blocks)-1].Unclosed != "" {
		return markdown + "\n" + blocks[len(blocks)-1].Unclosed
	}
	return markdown
}
