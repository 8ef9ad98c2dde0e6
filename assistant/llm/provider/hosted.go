package provider

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"aiserve/assistant/llm/provider/preset"
	"aiserve/assistant/support/fsutil"
)

const (
	listingsDir     = "listings"
	listingLifetime = 24 * time.Hour
)

// listing returns the names that a hosted provider lists, the newest first, or none if it cannot be asked.
// They are kept on disk, so that only one question a day waits for them.
func (s *search) listing(ctx context.Context, e Endpoint) []string {
	if s.dir == "" {
		return nil
	}
	account := sha256.Sum256([]byte(e.BaseURL + " " + e.settings.Key))
	path := filepath.Join(s.dir, listingsDir, fmt.Sprintf("%s-%x", e.preset.Name, account[:4]))
	if file, err := os.Stat(path); err == nil && time.Since(file.ModTime()).Abs() < listingLifetime {
		stored, _ := os.ReadFile(path) // Another window may have just dropped it.
		return strings.Fields(string(stored))
	}
	offers, _ := e.Models(ctx)                  // The catalogue stands in for a provider that has no list.
	oldestFirst := s.catalogue.Models(e.preset) // It orders the models of a provider that gives no dates.
	slices.Reverse(oldestFirst)
	rank := func(offer Offer) int { return slices.Index(oldestFirst, strings.TrimPrefix(offer.Name, "models/")) }
	slices.SortStableFunc(offers, func(a, b Offer) int {
		if order := b.created.Compare(a.created); order != 0 {
			return order
		}
		return rank(b) - rank(a)
	})
	var names []string
	for _, offer := range offers {
		if name := strings.TrimPrefix(offer.Name, "models/"); preset.IsModelName(name) {
			names = append(names, name)
		}
	}
	if ctx.Err() == nil {
		_ = fsutil.ReplacePrivate(path, []byte(strings.Join(names, "\n"))) // Without it, the provider is only asked again.
	}
	return names
}

// notForChat matches the names of models for speech, pictures and the like, which providers list among the rest.
var notForChat = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)audio|tts|asr|whisper|transcribe|translate|realtime|live|image|banana|dall-e|sora|veo|lyria|moderation|rerank|ocr|search|davinci|babbage`)
})

// hostedModels lists what a hosted provider has for chat: its default, and then the newest. Its
// own list decides, and the catalogue stands in when that is empty.
func (s *search) hostedModels(provider preset.Preset, listed []string) (names []string) {
	for _, name := range listed {
		facts := s.catalogue.Facts(provider, name)
		repeats := preset.Undated(name) != name && slices.Contains(listed, preset.Undated(name))
		if !repeats && !facts.IsRetired() && (facts.Window > 0 || !notForChat().MatchString(name)) {
			names = append(names, name)
		}
	}
	if names == nil {
		names = s.catalogue.Models(provider)
	}
	chosen := s.defaultAmong(provider, names)
	return append([]string{chosen}, slices.DeleteFunc(names, func(name string) bool { return name == chosen })...)
}

// defaultAmong picks the first of the provider's defaults that is among names. Failing that, it
// picks the model that is nearest to them in price, so that no bill comes as a surprise.
func (s *search) defaultAmong(provider preset.Preset, names []string) string {
	for _, wanted := range provider.Defaults {
		if slices.ContainsFunc(names, func(name string) bool { return preset.Undated(name) == wanted }) {
			return wanted
		}
	}
	if len(provider.Defaults) == 0 {
		return ""
	}
	usual := s.catalogue.Facts(provider, provider.Defaults[0]).Price
	nearest, least := "", math.Inf(1)
	for _, name := range names {
		if price := s.catalogue.Facts(provider, name).Price; price != nil && usual != nil {
			if distance := math.Abs(math.Log(price.Output / usual.Output)); distance < least {
				nearest, least = name, distance
			}
		}
	}
	return cmp.Or(nearest, provider.Defaults[0])
}
