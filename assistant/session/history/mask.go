package history

import (
	"slices"

	"aiserve/assistant/llm/model"
)

// Mask passes every text of an entry through mask, in place. It leaves IDs, paths and digests,
// and the opaque fields that a provider must get back unchanged.
func Mask(entry Entry, mask func(string) string) { entry.mask(mask) }

func maskEach(mask func(string) string, texts ...*string) {
	for _, text := range texts {
		if *text != "" {
			*text = mask(*text)
		}
	}
}

func (h *Header) mask(mask func(string) string) { maskEach(mask, &h.Text) }

func (s *Start) mask(mask func(string) string) { maskEach(mask, &s.Text, &s.Title) }

func (q *Question) mask(mask func(string) string) {
	// The context comes first, because code can show that a word of the question is a password.
	maskEach(mask, &q.Context, &q.Asked.Input, &q.Text, &q.Asked.Text, &q.Title)
	q.Images = maskImageNames(mask, q.Images)
}

func (n *Note) mask(mask func(string) string) {
	if n.Context != nil {
		n.Context = new(mask(*n.Context))
	}
	maskEach(mask, &n.Text)
}

func (a *Answer) mask(mask func(string) string) {
	maskEach(mask, &a.Text, &a.Reasoning, &a.Model)
	a.Calls = slices.Clone(a.Calls)
	for i := range a.Calls {
		maskEach(mask, &a.Calls[i].Arguments)
	}
}

func (r *Result) mask(mask func(string) string) {
	maskEach(mask, &r.Text, &r.Shown)
	r.Images = maskImageNames(mask, r.Images)
}

func (p *Picture) mask(mask func(string) string) {
	maskEach(mask, &p.Text)
	p.Images = maskImageNames(mask, p.Images)
}

func (e *Edit) mask(mask func(string) string) {
	e.maskChanges(mask)
	maskEach(mask, &e.Text)
}

func (p *Proposal) mask(mask func(string) string) {
	p.maskChanges(mask)
	maskEach(mask, &p.Text)
}

func (d *Diff) mask(mask func(string) string) {
	d.maskChanges(mask)
	maskEach(mask, &d.Text)
}

func (f *Files) maskChanges(mask func(string) string) {
	for i, change := range f.Changes {
		f.Changes[i].Before = []byte(mask(string(change.Before)))
		f.Changes[i].After = []byte(mask(string(change.After)))
	}
}

func maskImageNames(mask func(string) string, images []model.Image) []model.Image {
	images = slices.Clone(images)
	for i := range images {
		maskEach(mask, &images[i].Name)
	}
	return images
}
