package workspace

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// replacement is what Decode puts in place of bytes that it cannot read.
const replacement = string(utf8.RuneError)

// Decode turns a file as people save it into UTF-8 with no byte-order mark and "\n" line endings.
func Decode(raw string) string {
	// The decoder replaces what it cannot read, so it has no error to give.
	text, _, _ := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// IsUTF16 reports whether raw starts with one of UTF-16's byte-order marks.
func IsUTF16(raw []byte) bool {
	return bytes.HasPrefix(raw, []byte("\xff\xfe")) || bytes.HasPrefix(raw, []byte("\xfe\xff"))
}

// IsBinary reports whether raw has a zero byte near its start, which is git's test too.
func IsBinary(raw []byte) bool {
	return !IsUTF16(raw) && bytes.IndexByte(raw[:min(len(raw), binaryProbe)], 0) >= 0
}

// binaryProbe is how many bytes are looked at to tell text from a binary.
const binaryProbe = 8000

// Lossy reports whether Decode replaces some of raw.
func Lossy(raw string) bool {
	return !utf8.ValidString(raw) && strings.Contains(Decode(raw), replacement)
}

// LossyFile reports whether shown, which is text from the file at path, has characters that
// stand for bytes which are not UTF-8. A file may also hold U+FFFD itself.
func LossyFile(path, shown string) bool {
	if !strings.Contains(shown, replacement) {
		return false
	}
	raw, err := ReadStart(path, MaxFileBytes)
	return err == nil && Lossy(string(raw))
}

// NotUTF8 tells the user and the model why some text has replacement characters.
func NotUTF8(subject string) string {
	return subject + " is not UTF-8, so the model sees U+FFFD in place of the bytes that could not be read. Its encoding is not guessed."
}
