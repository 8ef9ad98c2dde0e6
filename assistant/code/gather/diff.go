package gather

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/notebook"
	"aiserve/assistant/workspace/redact"
	"aiserve/extractors"
)

// Changes is a diff as a model may see it: masked, and without the files that are withheld.
type Changes struct {
	workspace.Diff
	scope   string
	patches []patch
	texts   map[string]workspace.Texts // by path, unmasked
	unshown []string                   // the files that are only named, each with the reason
	lossy   []string                   // the files that are not UTF-8
}

// patch is one file's part of a diff, or a piece of that.
type patch struct {
	path, header string
	body         []bodyLine
}

type bodyLine struct {
	text string
	at   int // where it is, or was, in the new text
}

// maxDiffFiles bounds the calls of git. Files past it are only named.
const maxDiffFiles = 300

// ReadChanges reads the diff of a scope, as workspace.View.Diff takes one.
func ReadChanges(ctx context.Context, files *workspace.View, masker *redact.Masker, scope string) (*Changes, error) {
	diff, err := files.Diff(ctx, scope)
	if err != nil {
		return nil, err
	}
	texts, faults := make([]workspace.Texts, len(diff.Files)), make([]error, len(diff.Files))
	workspace.InParallel(len(diff.Files), func(i int, _ *bytes.Buffer) {
		texts[i], faults[i] = readTexts(ctx, files, diff.Files[i], i)
	})
	c := &Changes{Diff: diff, scope: scope, texts: map[string]workspace.Texts{}}
	for i, file := range diff.Files {
		c.addPatch(file, texts[i], faults[i], masker)
	}
	return c, ctx.Err()
}

// readTexts reads the file at a position in the diff, or says why it is only named.
func readTexts(ctx context.Context, files *workspace.View, file workspace.FileDiff, position int) (workspace.Texts, error) {
	if position >= maxDiffFiles {
		return workspace.Texts{}, fmt.Errorf("only %d files are read", maxDiffFiles)
	}
	texts, err := files.Texts(ctx, file)
	if err == nil && len(texts.After) > maxLineBytes && index.Generated(file.Path, texts.After) {
		err = errors.New("it is generated, or data")
	}
	return texts, err
}

func (c *Changes) addPatch(file workspace.FileDiff, texts workspace.Texts, fault error, masker *redact.Masker) {
	p := patch{path: file.Path, header: headerOf(file)}
	if fault != nil {
		p.header += marker.NotShown(fault.Error()) + "\n"
		c.unshown = append(c.unshown, fmt.Sprintf("%s (%v)", file.Path, fault))
		c.patches = append(c.patches, p)
		return
	}
	// Whole texts are masked, since a hunk may lack the line that shows a value to be secret.
	c.texts[file.Path], p.body = texts, bodyOf(masker.Mask(texts.Before), masker.Mask(texts.After))
	if texts.Lossy {
		p.header += marker.Note(workspace.NotUTF8("It")) + "\n"
		c.lossy = append(c.lossy, file.Path)
	} else if len(p.body) == 0 && !texts.SameBytes && notebook.HasExtension(file.Path) {
		p.header += "(only its outputs or its metadata changed)\n"
	} else if len(p.body) == 0 && !texts.SameBytes {
		p.header += "(only its line endings or its encoding changed)\n"
	}
	c.patches = append(c.patches, p)
}

func headerOf(file workspace.FileDiff) string {
	from, to := plain("a/"+file.OldPath), plain("b/"+file.Path)
	if file.Added {
		from = "/dev/null"
	} else if file.Gone {
		to = "/dev/null"
	}
	header := fmt.Sprintf("--- %s\n+++ %s\n", from, to)
	if !file.Added && !file.Gone && file.Mode != file.OldMode {
		header += fmt.Sprintf("(its mode changed from %s to %s)\n", file.OldMode, file.Mode)
	}
	return header
}

func bodyOf(before, after string) (body []bodyLine) {
	lines := slices.Collect(strings.Lines(edit.Set{{Before: before, After: after}}.Diff(func(diff string) string { return diff })))
	at := 0
	for _, line := range lines[min(2, len(lines)):] {
		if line[0] == '@' {
			_, start, _ := strings.Cut(line, " +")
			_, _ = fmt.Sscanf(start, "%d", &at) // a hunk's header always has the number
			at = max(at-1, 0)
		}
		if len(line) > maxLineBytes {
			line = line[:1] + wholeWords(line[1:maxLineBytes/4]) + ellipsis + "\n"
		}
		if body = append(body, bodyLine{line, at}); line[0] == '+' || line[0] == ' ' {
			at++
		}
	}
	return body
}

func (p patch) String() string {
	var out strings.Builder
	out.WriteString(p.header)
	for _, line := range p.body {
		out.WriteString(line.text)
	}
	return out.String()
}

// cut returns the start of a patch that costs at most limit, if only its header, and the rest.
func (p patch) cut(limit int) (start, rest patch, cost int) {
	start, rest, cost = p, p, tokens.Estimate(p.header)
	n := 0
	for ; n < len(p.body) && cost+tokens.Estimate(p.body[n].text) <= limit; n++ {
		cost += tokens.Estimate(p.body[n].text)
	}
	start.body, rest.body = p.body[:n], p.body[n:]
	return start, rest, cost
}

// changed gives the lines of the new text that were added, or next to which some were removed.
func (p patch) changed() (runs []extractors.Lines) {
	for _, line := range p.body {
		if line.text[0] == '+' || line.text[0] == '-' {
			runs = append(runs, extractors.Lines{First: line.at, Last: line.at})
		}
	}
	return extractors.Merge(runs)
}

// Fit renders the changes in about limit tokens. Small files go whole, and the others share what
// is left evenly. It lists those that were cut.
func (c *Changes) Fit(limit int) (text string, shortened []string) {
	cutMark := marker.Cut + "\n"
	omissions := c.omissions()
	if c.size() <= limit {
		limit = math.MaxInt
	}
	limit -= tokens.Estimate(omissions)
	order, sizes := make([]int, len(c.patches)), make([]int, len(c.patches))
	for i, p := range c.patches {
		order[i], sizes[i] = i, tokens.Estimate(p.String())
	}
	slices.SortStableFunc(order, func(a, b int) int { return sizes[a] - sizes[b] })
	texts := make([]string, len(c.patches))
	for done, i := range order {
		start, rest, cost := c.patches[i].cut(limit/(len(order)-done) - tokens.Estimate(cutMark))
		if texts[i], limit = start.String(), limit-cost; len(rest.body) > 0 {
			texts[i], shortened, limit = texts[i]+cutMark, append(shortened, start.path), limit-tokens.Estimate(cutMark)
		}
	}
	return cmp.Or(strings.TrimSuffix(strings.Join(texts, "")+omissions, "\n"), "(none)"), shortened
}

// Only returns the changes to some of the files.
func (c *Changes) Only(paths []string) *Changes {
	return &Changes{patches: slices.DeleteFunc(slices.Clone(c.patches), func(p patch) bool { return !slices.Contains(paths, p.path) })}
}

// size is what all of the changes cost.
func (c *Changes) size() int {
	size := tokens.Estimate(c.omissions())
	for _, p := range c.patches {
		_, _, cost := p.cut(math.MaxInt)
		size += cost
	}
	return size
}

// Parts divides the changes so that each part costs at most limit. Only a file that is larger
// than that is divided itself.
func (c *Changes) Parts(limit int) (parts []*Changes) {
	left := 0
	for _, p := range c.patches {
		for {
			start, rest, cost := p.cut(limit)
			if len(start.body) <= 1 && len(rest.body) > 0 { // a line that no part can hold
				start.body, rest.body = p.body[:min(2, len(p.body))], p.body[min(2, len(p.body)):]
			}
			if cost > left || len(parts) == 0 {
				parts, left = append(parts, &Changes{Diff: c.Diff, scope: c.scope, texts: c.texts}), limit
			}
			last := parts[len(parts)-1]
			if last.patches, left = append(last.patches, start), left-cost; len(rest.body) == 0 {
				break
			}
			p, left = rest, 0
			p.body = slices.Concat([]bodyLine{{text: fmt.Sprintf("@@ goes on at line %d @@\n", rest.body[0].at+1)}}, rest.body)
		}
	}
	return parts
}

// Paths lists the files that have a patch.
func (c *Changes) Paths() (paths []string) {
	for _, p := range c.patches {
		paths = append(paths, p.path)
	}
	return slices.Compact(paths)
}

// AddsSecret lists the files to which the changes add a secret.
func (c *Changes) AddsSecret() (paths []string) {
	for _, p := range c.patches {
		if SecretsAdded(p.String()) > 0 {
			paths = append(paths, p.path)
		}
	}
	return paths
}

// SecretsAdded counts the secrets that a masked diff adds, less those that it removes.
func SecretsAdded(diff string) (balance int) {
	for line := range strings.Lines(diff) {
		balance += strings.Count(line, redact.Prefix) * map[byte]int{'+': 1, '-': -1}[line[0]]
	}
	return balance
}

// Subject names the changes, such as "staged changes".
func (c *Changes) Subject() string {
	switch c.scope {
	case "":
		return "uncommitted changes"
	case workspace.Staged:
		return "staged changes"
	}
	return "changes of " + c.scope
}

// Touched lists the changed files, with both names of one that was renamed.
func (c *Changes) Touched() (paths []string) {
	for _, file := range c.Files {
		paths = append(paths, file.Path)
		if file.OldPath != file.Path && file.OldPath != "" {
			paths = append(paths, file.OldPath)
		}
	}
	return paths
}
