package tool

import (
	"bytes"
	"encoding/binary"
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"aiserve/assistant/workspace"
)

// pattern matches lines. Go's regular expressions are slow, so text is first searched for
// needles, one of which is in every match.
type pattern struct {
	*regexp.Regexp
	needles [][]byte
	anyCase bool

	files      filePattern
	context    int  // how many lines around each hit are shown
	singleFile bool // all the hits of a file are wanted
}

func compile(arguments searchArguments) (p pattern, err error) {
	if arguments.Query == "" {
		return p, errors.New(`"query" is missing`)
	}
	if !arguments.Regex {
		arguments.Query = regexp.QuoteMeta(arguments.Query)
	}
	parsed, err := syntax.Parse(arguments.Query, syntax.Perl)
	if err != nil {
		return p, err
	}
	if p.needles = p.needlesOf(parsed); p.anyCase {
		for _, needle := range p.needles {
			foldCase(needle)
		}
	}
	p.Regexp, err = regexp.Compile(arguments.Query)
	return p, err
}

func (p *pattern) needlesOf(e *syntax.Regexp) (needles [][]byte) {
	switch e.Op {
	case syntax.OpLiteral:
		folded := e.Flags&syntax.FoldCase != 0
		if p.anyCase = p.anyCase || folded; !folded || slices.Max(e.Rune) < utf8.RuneSelf {
			return [][]byte{[]byte(string(e.Rune))}
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range e.Sub {
			if own := p.needlesOf(part); shortest(own) > shortest(needles) {
				needles = own
			}
		}
	case syntax.OpAlternate:
		for _, part := range e.Sub {
			own := p.needlesOf(part)
			if needles = append(needles, own...); own == nil {
				return nil
			}
		}
	}
	return needles
}

func shortest(needles [][]byte) (length int) {
	for i, needle := range needles {
		if i == 0 || len(needle) < length {
			length = len(needle)
		}
	}
	return length
}

// mayMatch may spoil text.
func (p pattern) mayMatch(text []byte) bool {
	if len(p.needles) == 0 || workspace.IsUTF16(text) { // UTF-16 is searched once decoded
		return true
	}
	if p.anyCase {
		foldCase(text)
	}
	return slices.ContainsFunc(p.needles, func(needle []byte) bool { return contains(text, needle) })
}

// contains looks for a needle from its rarest byte on, since bytes.Index is quick only while the first one is rare.
func contains(text, needle []byte) bool {
	const rarestFirst = "zqjkwxvbyghmfpdulcsoanirte \t"
	rare := 0
	for i, b := range needle {
		if strings.IndexByte(rarestFirst, b) < strings.IndexByte(rarestFirst, needle[rare]) {
			rare = i
		}
	}
	for at := rare; at < len(text); at++ {
		skipped := bytes.Index(text[at:], needle[rare:])
		if at += skipped; skipped < 0 {
			return false
		}
		if bytes.HasPrefix(text[at-rare:], needle) {
			return true
		}
	}
	return false
}

// foldCase sets the bit that makes a letter small, in every byte.
func foldCase(text []byte) {
	for ; len(text) >= 8; text = text[8:] {
		binary.LittleEndian.PutUint64(text, binary.LittleEndian.Uint64(text)|0x2020202020202020)
	}
	for i := range text {
		text[i] |= 0x20
	}
}
