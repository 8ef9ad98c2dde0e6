package tool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/notebook"
)

type searchArguments struct {
	Query   string `json:"query"`
	Path    string `json:"path,omitempty" jsonschema:"Search only this file, folder or library"`
	Regex   bool   `json:"regex,omitempty"`
	Pattern string `json:"pattern,omitempty" jsonschema:"Search only files such as *.go"`
	Context int    `json:"context,omitempty" jsonschema:"Lines to show around each hit"`
}

const (
	maxHitsPerFile  = 20
	maxHits         = 500
	maxSearchTime   = 20 * time.Second
	maxCountTime    = 2 * time.Second // for counting the hits past maxHits
	hitTokens       = 80
	maxContextLines = 20
)

func search(ctx context.Context, env Env, arguments searchArguments) (Plan, error) {
	p, err := compile(arguments)
	if err != nil {
		return Plan{}, err
	}
	under, err := env.resolveReadable(arguments.Path, !env.Files.IsFile(arguments.Path))
	if err != nil {
		return Plan{}, err
	}
	if !env.Files.IsFile(under) && !env.Files.IsFolder(under) {
		return Plan{}, named(under, fs.ErrNotExist)
	}
	if p.files, err = newFilePattern(arguments.Pattern, under); err != nil {
		return Plan{}, err
	}
	p.context, p.singleFile = min(max(arguments.Context, 0), maxContextLines), env.Files.IsFile(under)
	result := env.find(ctx, p, under)
	var hits []string
	for _, name := range result.files() {
		hits = append(hits, result.hits[name]...)
	}
	notes := result.notes()
	if env.Files.ThroughLibraries(under) {
		notes = append(notes, "Searched: the code and the documentation in the library "+under+".")
	}
	plan := env.lines(hits, "Nothing was found. The search minds letter case; a regex can start with (?i).", notes...)
	return env.withEncodingNotes(plan, result.files()...), nil
}

var errOtherEncoding = errors.New("it is not UTF-8, so only its ASCII text can match")

// find searches a file, or all that is under a folder. Open buffers stand in for their files.
func (e Env) find(ctx context.Context, p pattern, under string) *searchResult {
	result := &searchResult{hits: map[string][]string{}, counts: map[string]int{}, deadline: time.Now().Add(maxSearchTime)}
	enough := func() bool { return ctx.Err() != nil || result.isOutOfTime() }
	beyondASCII := strings.ContainsFunc(p.String(), func(r rune) bool { return r >= utf8.RuneSelf })
	match := func(name, text string, err error) {
		if err != nil {
			result.skipped.Add(name, err)
		} else if beyondASCII && workspace.LossyFile(e.Files.Abs(name), text) {
			result.skipped.Add(name, errOtherEncoding)
		}
		if hits, count := p.hits(e, name, text); count > 0 {
			result.add(name, hits, count)
		}
	}
	if e.Files.IsFile(under) {
		text, err := e.Files.Read(under)
		match(under, text, err)
		return result
	}
	if e.Files.ThroughLibraries(under) {
		for files := range e.Files.Libraries().Walk(under, enough) {
			workspace.InParallel(len(files), func(i int, _ *bytes.Buffer) {
				if text, err := files[i].Read(); !enough() && (err != nil || p.mayMatch([]byte(text))) {
					match(files[i].Path, text, err)
				}
			})
		}
		result.stopped = enough()
		return result
	}
	examine := func(name string) {
		text, err := e.Files.View.Read(name) // unlike the snapshot, the view is safe for concurrent use
		match(name, text, err)
	}
	open := e.Files.OpenFiles()
	for _, name := range open {
		if under == "." || strings.HasPrefix(name, under+"/") {
			examine(name)
		}
	}
	prefilter := e.Files.Prefilter(p.needles)
	defer prefilter.Close()
	for entries := range prefilter.Walk(under, enough, result.skipped.Add) {
		workspace.InParallel(len(entries), func(i int, raw *bytes.Buffer) {
			name := entries[i].Path
			if enough() || slices.Contains(open, name) || !p.files.matches(name) {
				return
			}
			switch prefilter.Judge(entries[i]) {
			case index.NoMatch:
				return
			case index.Binary:
				result.skipped.Add(name, workspace.ErrBinary)
				return
			}
			switch err := e.Files.Skim(raw, name); {
			case err != nil:
				result.skipped.Add(name, err)
			case workspace.IsBinary(raw.Bytes()):
				result.skipped.Add(name, workspace.ErrBinary)
			case notebook.HasExtension(name) || raw.Len() == workspace.MaxFileBytes || beyondASCII && !utf8.Valid(raw.Bytes()) || p.mayMatch(raw.Bytes()):
				examine(name)
			}
		})
	}
	result.stopped = enough()
	return result
}

// hits returns the matching lines of a file as PATH:LINE: TEXT. With context, the path comes once, and the
// lines follow as LINE: TEXT for a hit and LINE- TEXT for the others. The count includes the hits that are left out.
func (p pattern) hits(env Env, name, text string) (hits []string, count int) {
	if !p.files.matches(name) {
		return nil, 0
	}
	env.Masker.Learn(text)
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	excerpts, found, omitted := map[int]string{}, []int{}, 0
	var scratch []byte
	for i, line := range lines {
		scratch = append(scratch[:0], line...)
		if !p.mayMatch(scratch) || !p.MatchString(line) {
			continue
		}
		// A match inside a secret would let it be read out a letter at a time.
		shown := env.Masker.Mask(line)
		at := p.FindStringIndex(shown)
		if at != nil && (len(found) == maxHitsPerFile && !p.singleFile || len(found) == maxHits) {
			omitted++
		} else if at != nil {
			excerpts[i], found = strings.ToValidUTF8(shown[max(0, at[0]-hitTokens):], ""), append(found, i)
		}
	}
	if p.context > 0 && len(found) > 0 {
		hits = append(hits, name)
	}
	next := 0
	for _, hit := range found {
		for next = max(next, hit-p.context); next <= min(hit+p.context, len(lines)-1); next++ {
			excerpt, isHit := excerpts[next]
			separator := ":"
			if !isHit {
				excerpt, separator = env.Masker.Mask(lines[next]), "-"
			}
			prefix := ""
			if p.context == 0 {
				prefix, excerpt = name+":", strings.TrimSpace(excerpt)
			}
			hits = append(hits, fmt.Sprintf("%s%d%s %s", prefix, next+1, separator, gather.Clip(excerpt, hitTokens)))
		}
	}
	if omitted > 0 && !p.singleFile {
		hits = append(hits, name+": "+marker.Note(fmt.Sprintf("%d more hits: give this file as the path, or narrow the query", omitted)))
	}
	return hits, len(found) + omitted
}
