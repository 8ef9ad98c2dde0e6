package tool

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/workspace"
)

type searchArguments struct {
	Query, Path string
	Regex       bool
}

const (
	maxHitsPerFile = 20
	maxHits        = 500
	maxSearchTime  = 20 * time.Second
	hitTokens      = 80
)

func search(ctx context.Context, env Env, arguments searchArguments) (Plan, error) {
	p, err := compile(arguments)
	if err != nil {
		return Plan{}, err
	}
	under, err := env.Resolve(arguments.Path, !env.Files.IsFile(arguments.Path))
	if err != nil {
		return Plan{}, err
	}
	var mu sync.Mutex
	found, total, deadline := map[string][]string{}, atomic.Int64{}, time.Now().Add(maxSearchTime)
	enough := func() bool { return total.Load() >= maxHits || ctx.Err() != nil || time.Now().After(deadline) }
	examine := func(name string) {
		hits := p.hits(env, name)
		total.Add(int64(len(hits)))
		mu.Lock()
		defer mu.Unlock()
		found[name] = hits
	}
	for _, name := range append(env.Files.OpenFiles(), under) {
		if under == "." || name == under || strings.HasPrefix(name, under+"/") {
			examine(name)
		}
	}
	for entries := range index.Walk(env.Files.View, under, enough) {
		workspace.InParallel(len(entries), func(i int, raw *bytes.Buffer) {
			if !enough() && env.Files.Skim(raw, entries[i].Path) == nil && p.mayMatch(raw.Bytes()) {
				examine(entries[i].Path)
			}
		})
	}
	var hits []string
	for _, name := range slices.Sorted(maps.Keys(found)) {
		hits = append(hits, found[name]...)
	}
	if enough() {
		hits = append(hits, marker.Note("the search stopped here: narrow it"))
	}
	return env.lines(hits, "Nothing was found. The search minds letter case; a regex can start with (?i)."), nil
}

func (p pattern) hits(env Env, name string) (hits []string) {
	text, _ := env.Files.Read(name) // what cannot be read has no lines
	env.Masker.Learn(text)
	var scratch []byte
	number := 0
	for line := range strings.Lines(text) {
		number++
		line, scratch = strings.TrimSuffix(line, "\n"), append(scratch[:0], line...)
		if !p.mayMatch(scratch) || !p.MatchString(line) {
			continue
		}
		// A match inside a secret would let it be read out a letter at a time.
		shown := env.Masker.Mask(line)
		at := p.FindStringIndex(shown)
		if at == nil {
			continue
		}
		if len(hits) == maxHitsPerFile {
			return append(hits, name+": "+marker.Note("more"))
		}
		shown = strings.ToValidUTF8(shown[max(0, at[0]-hitTokens):], "")
		hits = append(hits, fmt.Sprintf("%s:%d: %s", name, number, gather.Clip(strings.TrimSpace(shown), hitTokens)))
	}
	return hits
}
