package tool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync/atomic"

	"aiserve/assistant/gather"
	"aiserve/assistant/index"
	"aiserve/assistant/workspace"
)

type searchArguments struct {
	Query, Path string
	Regex       bool
}

const (
	maxHitsPerFile = 20
	maxHits        = 500
	hitTokens      = 80
)

// pattern matches lines. needle is text that each of them holds, or is empty.
type pattern struct {
	*regexp.Regexp
	needle []byte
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
	parts := []*syntax.Regexp{parsed}
	if parsed.Op == syntax.OpConcat {
		parts = parsed.Sub
	}
	for _, part := range parts {
		if text := string(part.Rune); part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && len(text) > len(p.needle) {
			p.needle = []byte(text)
		}
	}
	p.Regexp, err = regexp.Compile(arguments.Query)
	return p, err
}

func search(ctx context.Context, env Env, arguments searchArguments) (Plan, error) {
	p, err := compile(arguments)
	if err != nil {
		return Plan{}, err
	}
	under, err := env.resolve(arguments.Path, !env.Files.IsFile(arguments.Path))
	if err != nil {
		return Plan{}, err
	}
	env.Files.CatchUp()
	files := slices.DeleteFunc(slices.Clone(env.Files.Files()), func(f *index.File) bool {
		return under != "." && f.Path != under && !strings.HasPrefix(f.Path, under+"/")
	})
	found := make([][]string, len(files))
	var total atomic.Int64
	index.InParallel(len(files), func(i int, raw *bytes.Buffer) {
		if total.Load() >= maxHits || ctx.Err() != nil {
			return
		}
		// The bytes on disk only rule files out. What is shown is read through the view.
		name := files[i].Path
		if env.Files.Buffer(name) != nil || workspace.ReadInto(raw, env.Files.Abs(name)) == nil &&
			(bytes.Contains(raw.Bytes(), p.needle) || bytes.HasPrefix(raw.Bytes(), []byte("\xff\xfe"))) {
			found[i] = p.hits(env, name)
			total.Add(int64(len(found[i])))
		}
	})
	hits := slices.Concat(found...)
	if len(hits) >= maxHits {
		hits = append(hits, "[… the search stopped here: narrow it …]")
	}
	return env.lines(hits, "Nothing was found. The search minds letter case; a regex can start with (?i)."), nil
}

func (p pattern) hits(env Env, name string) (hits []string) {
	text, _ := env.Files.Read(name) // what cannot be read has no lines
	env.Masker.Learn(text)
	needle, number := string(p.needle), 0
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSuffix(line, "\n"); !strings.Contains(line, needle) || !p.MatchString(line) {
			continue
		}
		// A match inside a secret would let it be read out a letter at a time.
		shown := env.Masker.Mask(line)
		at := p.FindStringIndex(shown)
		if at == nil {
			continue
		}
		if len(hits) == maxHitsPerFile {
			return append(hits, name+": [… more …]")
		}
		shown = strings.ToValidUTF8(shown[max(0, at[0]-hitTokens):], "")
		hits = append(hits, fmt.Sprintf("%s:%d: %s", name, number, gather.Clip(strings.TrimSpace(shown), hitTokens)))
	}
	return hits
}
