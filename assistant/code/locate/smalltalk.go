package locate

import (
	"slices"
	"strings"
	"unicode"
)

var pleasantries = strings.Fields(`hi hello hey there good morning afternoon evening thanks thank you thx cheers bye
	hallo danke hola gracias bonjour salut merci ciao привет спасибо 你好 您好 谢谢 こんにちは ありがとう 안녕하세요 감사합니다`)

// IsSmallTalk reports whether a message only greets or thanks, and so needs nothing from the workspace.
func IsSmallTalk(text string) bool {
	const maxBytes = 40
	if len(text) > maxBytes || strings.ContainsAny(text, "@`") {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(pleasantries, word) })
}
