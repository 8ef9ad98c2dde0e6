package extractors

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
)

// This file rewrites, for the parser alone, the TypeScript that its grammar cannot read.

func mendTypeScript(input []byte) {
	mendTSX(input)
	separateCallSignatures(input)
}

func mendTSX(input []byte) {
	blankVariance(input, "in ")
	blankVariance(input, "out ")
	nameImportTypes(input)
	replaceAll(input, "export type *", "export      *")
}

// occurrences yields each offset at which a word starts in input.
func occurrences(input []byte, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(word) {
			i := bytes.Index(input[at:], []byte(word))
			if at += i; i < 0 || (at == 0 || !isWordByte(input[at-1])) && !yield(at) {
				return
			}
		}
	}
}

// blankVariance removes a modifier from type parameters, as in interface Box<in out T>.
func blankVariance(input []byte, modifier string) {
	for at := range occurrences(input, modifier) {
		name := bytes.TrimPrefix(input[at+len(modifier):], []byte("out "))
		if len(name) == 0 || !capitalized(string(name[:1])) && name[0] != '$' && name[0] != '_' {
			continue
		}
		before := bytes.TrimRight(input[:at], " \t\n")
		startsLine := bytes.IndexByte(input[len(before):at], '\n') >= 0
		if len(before) > 0 && (bytes.IndexByte([]byte("<,/"), before[len(before)-1]) >= 0 || startsLine && modifier == "out ") {
			fill(input, Span{at, at + len(modifier)}, ' ')
		}
	}
}

var importType = regexp.MustCompile(`^(import\(["'][^"'\n]*["']\))((\.[\w$]+)+[<\[]|>)`)

// nameImportTypes turns the import in import("./shop").Cart<T> into a plain name, which may have a generic member.
func nameImportTypes(input []byte) {
	for at := range occurrences(input, "import(") {
		if match := importType.FindSubmatch(input[at:]); match != nil && !bytes.HasPrefix(match[2], []byte(".then")) {
			fill(input, Span{at, at + len(match[1])}, '_')
		}
	}
}

// separateCallSignatures puts a semicolon before a line that starts a generic call signature. Without
// one, the grammar takes the generics for arguments of the type above, and loses the whole interface.
func separateCallSignatures(input []byte) {
	var above []byte // the last line of code
	for line := range bytes.Lines(input) {
		code := bytes.TrimSpace(line)
		if len(code) == 0 || code[0] == '*' || code[0] == '/' {
			continue
		}
		opensGenerics := code[0] == '<' && (len(code) == 1 || code[1] >= 'A' && code[1] <= 'Z')
		if opensGenerics && line[0] <= ' ' && endsInType(above) {
			line[bytes.IndexByte(line, '<')-1] = ';'
		}
		above = code
	}
}

// endsInType reports whether a line ends a member's type, and not a name that generics may follow.
func endsInType(line []byte) bool {
	line, _, _ = bytes.Cut(line, []byte(" //"))
	if len(line) == 0 || !bytes.ContainsAny(line, ":>") || bytes.HasSuffix(line, []byte("=>")) {
		return false
	}
	last := line[len(line)-1:]
	return isName(string(last)) || slices.Contains([]byte(">]}"), last[0])
}
