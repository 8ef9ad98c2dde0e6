package gather

import "strings"

// AtWords returns the words that follow an @ in a question, outside its code. It drops a sentence's punctuation from each.
func AtWords(question string) (words []string) {
	for _, match := range mentionPattern().FindAllStringSubmatch(codePattern().ReplaceAllString(question, " "), maxAtWords) {
		word := strings.TrimRight(match[1], punctuation)
		words = append(words, strings.ReplaceAll(word, `"`, ""))
	}
	return words
}
