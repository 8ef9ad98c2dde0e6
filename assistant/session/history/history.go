// Package history stores one workspace's conversations. A conversation is a log of typed entries.
package history

import (
	"crypto/rand"
	"strings"
	"time"
)

// Conversation is one line of a listing.
type Conversation struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Updated time.Time `json:"updated"`
	Excerpt string    `json:"excerpt,omitempty"` // around what a search found

	number int64
}

// NewConversationID returns an id that is short enough to type.
func NewConversationID() string { return strings.ToLower(rand.Text()[:10]) }
