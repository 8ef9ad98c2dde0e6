package model

import (
	"errors"
	"net/http"
	"regexp"
	"sync"
)

// saysUnsupported matches a message which says that a whole feature is missing. It does not match
// one that finds fault with a use of the feature, such as one tool's schema or one image's size.
func saysUnsupported(feature, otherWording string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		feature := "[`'\"]?(?:" + feature + ")[`'\"]?"
		return regexp.MustCompile(`(?i)(?:(?:not|n't) (?:currently )?support|no endpoints found that support|unsupported param(?:eter)?:|unknown (?:parameter|field):?|unrecognized request arguments? supplied:) ` +
			feature + `(?:$|[.,;:"](?:\s|$|[,}])| (?:for|in|on|yet)\b)` +
			`|(?:^|[:.,"] ?|\bthe )` + feature + ` (?:is |are )?(?:currently )?(?:not (?:currently |yet )?(?:supported|enabled|available)|unsupported)|` + otherWording)
	})
}

var (
	noTools  = saysUnsupported(`tools|(?:tool|function)[ -](?:use|call(?:s|ing)?)`, `enable-auto-tool-choice|requires --jinja|cannot use tools with stream`)
	noImages = saysUnsupported(`images?(?: inputs?)?|vision|multimodal(?: inputs?)?`,
		`not a multimodal model|image_url is only supported|unknown variant .image_url|missing data required for image input|image input modality is not enabled`)
	noFill = saysUnsupported(`infill|insert|fim|suffix`, `does not support insert`)
)

// refusalOfContent returns err if it is a server's answer to what a request holds, and not to who sends it or when.
func refusalOfContent(err error) (refusal *ServerError, ok bool) {
	refusal, ok = errors.AsType[*ServerError](err)
	return refusal, ok && refusal.Status != http.StatusUnauthorized && refusal.Status != http.StatusTooManyRequests && !refusal.Overflowed()
}

// RefusesTools reports whether err says that the server, or its model, has no tools at all.
func RefusesTools(err error) bool {
	refusal, ok := refusalOfContent(err)
	return ok && noTools().MatchString(refusal.Message)
}

// RefusesImages reports whether err says that the server, or its model, takes no images at all.
func RefusesImages(err error) bool {
	refusal, ok := refusalOfContent(err)
	return ok && noImages().MatchString(refusal.Message)
}

// ConcernsImages reports whether err is about an image, for whatever reason.
func ConcernsImages(err error) bool {
	refusal, ok := refusalOfContent(err)
	return ok && refusal.Mentions("image", "multimodal", " vision")
}

// RefusesFill reports whether err says that the server, or its model, has no fill-in-the-middle.
func RefusesFill(err error) bool {
	refusal, ok := refusalOfContent(err)
	return ok && (refusal.Status == http.StatusNotImplemented || refusal.Status == http.StatusNotFound && !refusal.Mentions("model") || noFill().MatchString(refusal.Message))
}

// RefusesOpaque reports whether err is about signed or encrypted reasoning that was sent back.
func RefusesOpaque(err error) bool {
	refusal, ok := refusalOfContent(err)
	return ok && refusal.Status == http.StatusBadRequest && refusal.Mentions("signature", "encrypted", "`thinking`", "'reasoning'")
}
