package model

import (
	"errors"
	"strings"
)

// RefusesImages reports whether err is a server's way to say that it, or its model, takes no images.
func RefusesImages(err error) bool {
	refusal, ok := errors.AsType[*ServerError](err)
	if !ok {
		return false
	}
	words := strings.ToLower(refusal.Message)
	return strings.Contains(words, "image") || strings.Contains(words, "multimodal") || strings.Contains(words, "vision")
}
