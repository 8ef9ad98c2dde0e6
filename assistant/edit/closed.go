package edit

// Closed returns Markdown with the fence that its last code block lacks, if it lacks one.
func Closed(markdown string) string {
	if blocks := Blocks(markdown); len(blocks) > 0 && blocks[len(blocks)-1].Unclosed != "" {
		return markdown + "\n" + blocks[len(blocks)-1].Unclosed
	}
	return markdown
}
