package gather

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/notebook"
	"aiserve/assistant/workspace/redact"
	"aiserve/extractors"
)

// Focus is the user's cursor or selection.
type Focus struct {
	*index.Source
	Selected extractors.Span
	Span     extractors.Span    // Selected, without white space at its ends
	Symbol   *extractors.Symbol // the declaration around it, or nil
	uri      string
	whole    extractors.Lines // that declaration, or the lines that stand in for one
}

// statementWindow is how many lines go along on each side of a cursor that is in no declaration.
const statementWindow = 30

// Locate reads the document at a location. The error names the file and says why it cannot be sent.
func Locate(files *index.Snapshot, location workspace.Location) (*Focus, error) {
	source, name, err := load(files, location.URI)
	if err != nil {
		return nil, fmt.Errorf("%s was not sent: %w", name, err)
	}
	f := &Focus{Source: source, uri: location.URI}
	f.Selected = selectedIn(files, source, location)
	f.Span = source.Trim(f.Selected)
	f.Symbol = f.Enclosing(f.Span)
	for f.Symbol != nil && f.Symbol.Kind == extractors.Variable && f.Symbol.Parent != nil && len(f.Symbol.Parent.Members) < statementWindow {
		f.Symbol = f.Symbol.Parent // a field means little without its type
	}
	if f.Symbol != nil && f.Symbol.Kind == extractors.Namespace {
		f.Symbol = nil
	}
	f.whole = f.extent()
	return f, nil
}

// selectedIn finds a location's range in source. The range counts in the text that the editor shows.
// That may be a notebook's JSON, or a buffer that is older than the disk.
func selectedIn(files *index.Snapshot, source *index.Source, location workspace.Location) extractors.Span {
	shown := source.Text
	if document := files.Document(location.URI); document != nil {
		shown = workspace.Decode(document.Text)
	} else if notebook.IsScript(source.Path, source.Text) {
		shown, _ = files.ReadStored(source.Path) // It has just been read.
	}
	start, end := files.Encoding.Offsets(shown, location.Range)
	if cells, _ := notebook.Parse(source.Path, shown); cells != nil {
		start, end = cells.Offsets(start, end)
		shown = cells.Script()
	}
	if shown == source.Text {
		return extractors.Span{Start: start, End: end}
	}
	return extractors.Span{Start: edit.Follow(shown, source.Text, start), End: edit.Follow(shown, source.Text, end)}
}

func load(files *index.Snapshot, uri string) (source *index.Source, name string, err error) {
	name = nameOf(files, uri)
	if workspace.PathOf(uri) != "" {
		if err := files.WithheldURI(uri); err != nil {
			return nil, path.Base(workspace.PathOf(uri)), err
		}
		source, err = files.Load(name)
		return source, name, err
	}
	document := files.Document(uri)
	if document == nil {
		return nil, name, errors.New("it is neither a file nor an open document")
	}
	text, err := files.ReadBuffer(document)
	if err == nil {
		text, err = notebook.Readable(name, text)
	}
	if err != nil {
		return nil, name, err
	}
	return files.Adopt(name, document.LanguageID, text), name, nil
}

// nameOf is a file's path in the workspace, or a short name for a document that is no file.
func nameOf(files *index.Snapshot, uri string) string {
	if workspace.PathOf(uri) != "" {
		name, _ := workspace.Relative(files.Root, workspace.KeyOf(uri))
		return name
	}
	scheme, rest, _ := strings.Cut(uri, ":")
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + ":" + path.Base(rest)
}

func (f *Focus) extent() extractors.Lines {
	lines := f.LinesOf(f.Span)
	switch {
	case f.Symbol != nil:
		own := f.LinesOf(f.Symbol.Span)
		return extractors.Lines{First: min(lines.First, own.First), Last: own.Last}
	case f.Language == nil:
		return extractors.Lines{Last: f.LineCount() - 1}
	case f.Span.Start == f.Span.End || lines.Count() == 1:
		return f.LinesOf(f.SpanOf(extractors.Lines{First: lines.First - statementWindow, Last: lines.Last + statementWindow}))
	}
	for _, edge := range []int{f.Span.Start, f.Span.End} {
		if symbol := f.Enclosing(extractors.Span{Start: edge, End: edge}); symbol != nil && symbol.Kind == extractors.Function {
			own := f.LinesOf(symbol.Span)
			lines = extractors.Lines{First: min(lines.First, own.First), Last: max(lines.Last, own.Last)}
		}
	}
	return lines
}

// Subject names the focus for a title, such as "Total (cart.go)".
func (f *Focus) Subject() string {
	if f.Symbol != nil && f.Symbol.Name != "" {
		return fmt.Sprintf("%s (%s)", f.Symbol.FullName(), f.Path)
	}
	return fmt.Sprintf("%s:%d", f.Path, f.Line(f.Span.Start)+1)
}

// pointer tells the model where in the code the user is. Models count lines badly, so a part
// of a declaration is quoted.
func (f *Focus) pointer(masker *redact.Masker) string {
	const maxQuoteTokens, shortDeclaration = 200, 20
	lines := f.LinesOf(f.Span)
	place := fmt.Sprintf("line %d of %s", lines.First+1, plain(f.Path))
	if lines.Count() > 1 {
		place = fmt.Sprintf("lines %d-%d of %s", lines.First+1, lines.Last+1, plain(f.Path))
	}
	if f.Symbol != nil && f.Symbol.Name != "" {
		place += ", in " + f.Symbol.FullName()
	}
	sentence, quote := "I have selected "+place, f.TextOf(f.Span)
	if quote == "" {
		sentence = "My cursor is on " + place
		if line := f.LineText(lines.First); (f.Symbol == nil || f.whole.Count() > shortDeclaration) && len(line) < maxLineBytes {
			quote = strings.TrimSpace(line)
		}
	} else if lines.First <= f.whole.First && lines.Last >= f.whole.Last && lines.Count() > 1 {
		quote = ""
	}
	// A secret is known only whole and in its setting, so lines that hold one are not quoted in part.
	masker.Learn(f.Text)
	around := extractors.Span{Start: max(f.SpanOf(lines).Start, f.Span.Start-maxLineBytes)}
	around.End = min(f.SpanOf(lines).End, f.Span.Start+4*maxLineBytes)
	if setting := f.TextOf(around); quote != "" && masker.Mask(setting) != setting {
		quote = ""
	}
	if quote = Clip(quote, maxQuoteTokens); quote == "" {
		return sentence + ".\n\n"
	}
	return sentence + ":\n" + textutil.Fenced("", quote) + "\n\n"
}

// addFocus adds the declaration around the selection, or as much as leaves room for what it uses.
func (g *gatherer) addFocus(sharing bool) {
	f, sheet := g.Focus, g.sheet(g.Focus.Source)
	want := f.LinesOf(f.Span)
	percent, most := 60, 85
	if f.Language == nil {
		percent = most
	}
	if sharing {
		percent, most = 40, 60
	}
	g.clipAroundCursor(g.share(percent))
	selected := sheet.price([]extractors.Lines{want}, g.budget+g.Extra)
	limit := min(g.share(most), max(g.share(percent), selected+g.share(15)))
	limit += g.borrow(selected + g.share(15) - limit)

	about := slice.Slice{Reason: inSelection, Line: g.Focus.LinesOf(g.Focus.Span).First + 1}
	if f.Span.Start == f.Span.End {
		about.Reason = atCursor
	}
	if f.Symbol != nil {
		reference := resolve.Reference{Declaration: resolve.Declaration{Source: f.Source, Symbol: f.Symbol}}
		comment := f.Comment(f.Symbol)
		wordy := comment.Last < want.First && sheet.price([]extractors.Lines{comment}, g.budget) > g.share(25)
		if !wordy && g.show(reference, slice.Whole, about.Reason, limit) ||
			want.First >= f.Line(f.Symbol.Start) && g.show(reference, slice.Body, about.Reason, limit) {
			return
		}
		about.Symbol, about.Detail = f.Symbol.FullName(), slice.Excerpt
		before := g.left
		g.add(f.Source, about, f.Summary(f.Symbol), limit/2)
		limit -= before - g.left
	}
	whole := g.addCut(f.Source, about, f.whole, want, limit)
	if !whole && g.Purpose == LookingUp {
		g.notice("That is larger than the budget of %d tokens, so only its start is given. Give a line in one declaration, or call outline.", g.budget)
	} else if !whole {
		g.notice("The selection is larger than the budget of %d tokens, so only its start was sent. Select less, or %s.", g.budget+g.Extra, MoreRoom(g.Extra))
	}
}

// clipAroundCursor keeps the part of a very long line that the user is looking at.
func (g *gatherer) clipAroundCursor(limit int) {
	f := g.Focus
	line := f.Line(f.Span.Start)
	span := f.SpanOf(extractors.Lines{First: line, Last: line})
	if span.End-span.Start <= maxLineBytes {
		return
	}
	span.Start = max(span.Start, min(f.Span.Start, span.End)-limit/2)
	text := f.TextOf(span)
	if span.Start > 0 && f.Text[span.Start-1] != '\n' {
		text = ellipsis + strings.TrimLeftFunc(strings.ToValidUTF8(text[:min(len(text), limit*64)], ""), inWord)
	}
	g.sheet(f.Source).clipped[line] = Clip(text, limit-10*markerCost)
}
