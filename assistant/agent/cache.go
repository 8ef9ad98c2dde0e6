package agent

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"aiserve/assistant/llm/model"
)

// answerLifetime is how long an answer serves again for the same request.
const answerLifetime = 10 * time.Minute

// cacheKey names a request whose answer could serve again, or is "". Only the first request of a
// turn has a key, and only if its answer is to be read and not applied.
func (x *exchange) cacheKey(request model.Request) string {
	settings := x.Session.Settings()
	_, own := x.splitLog()
	if !settings.AnswerCache || x.target != nil || x.request.History == Standalone || x.request.Message == nil || len(own) > 1 {
		return ""
	}
	digest := sha256.New()
	_ = json.NewEncoder(digest).Encode([]any{x.endpoint.ID(), settings, request.Tools}) // Plain data cannot fail.
	for _, message := range request.Messages {
		_, _ = fmt.Fprintf(digest, "%s %v %d %d %s", message.Role, message.Calls, len(message.Images), len(message.Text), message.Text)
		for _, image := range message.Images {
			digest.Write(image.Data)
		}
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// cachedAnswer returns the stored answer for a key, and tells the user that it is one. A retry never gets one.
func (x *exchange) cachedAnswer(key string) (text string, found bool) {
	if key == "" || x.question.Replaces != "" {
		return "", false
	}
	answer, found := x.Session.Home.History.CachedAnswer(key, time.Now().Add(-answerLifetime))
	if found {
		x.Session.UI.Notice("This is the stored answer to the same request, from %s. /retry asks afresh.", answer.At.Format(time.TimeOnly))
	}
	return answer.Text, found
}
