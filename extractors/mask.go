package extractors

import (
	"bytes"
	"strings"
)

// A mask overwrites the parts of a text that its grammar cannot read, such as an export macro in C or the
// markup of a Vue file. It keeps the length, so an offset means the same in the text and in the masked code.

// maskedModifier overwrites text that belongs to the declaration after it. Grammars skip it as
// white space, and no text holds one of its own.
const maskedModifier = '\r'

// masked returns text as the grammar is to see it.
func (l *Language) masked(text string) string {
	if l.mask == nil {
		return text
	}
	code := []byte(text)
	l.mask(text, code)
	if string(code) == text {
		return text // no second copy is kept
	}
	return string(code)
}

// fill overwrites a span of code, but for its line ends.
func fill(code []byte, span Span, with byte) {
	for i := span.Start; i < span.End; i++ {
		if code[i] != '\n' {
			code[i] = with
		}
	}
}

// replaceAll overwrites each occurrence of old in code. The replacement has the same length.
func replaceAll(code []byte, old, replacement string) {
	for {
		i := bytes.Index(code, []byte(old))
		if i < 0 {
			return
		}
		code = code[i+copy(code[i:], replacement):]
	}
}

// includeModifiers moves the start of a declaration's node back over its masked modifiers.
func (n *node) includeModifiers() {
	before := n.tree.source[:n.Start-n.tree.offset]
	gap := before[len(strings.TrimRight(before, " \t\n\r")):]
	if i := strings.IndexByte(gap, maskedModifier); i >= 0 {
		n.Start -= len(gap) - i
	}
}

// maskedUses finds the names in span that the mask hid from the grammar. Each is taken as a bare name.
func (f *File) maskedUses(span Span) (uses []Use) {
	if f.Language.mask == nil {
		return nil
	}
	for at := span.Start; at < span.End; at++ {
		start := at
		for at < span.End && isWordByte(f.Text[at]) && f.code[at] != f.Text[at] {
			at++
		}
		name := f.Text[start:at]
		if name != "" && !isDigit(name[0]) && !strings.HasSuffix(f.Text[:start], ".") && !f.Language.Builtin(name) {
			uses = append(uses, Use{Span{start, at}, &Expr{Op: Name, Name: strings.Clone(name)}})
		}
	}
	return uses
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// capitalized reports whether a name starts with a capital letter, as by convention those of types and constants do.
func capitalized(name string) bool { return name != "" && name[0] >= 'A' && name[0] <= 'Z' }

// lengthThrough measures text to the end of the first closer at or after from, or else to its own end.
func lengthThrough(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}
