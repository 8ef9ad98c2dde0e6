package gather

import (
	"slices"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/predict"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
)

// MemberTokens is the most that Members adds to a completion.
const MemberTokens = 250

// Signatures is what a completion is told about other files.
type Signatures struct {
	Files []model.File // masked, with the likeliest last

	origins
	listed map[string]bool // by path and synopsis
}

// Members lists members of the value before the cursor's dot.
type Members struct {
	Comments []string // masked, a line each
	origins
}

// origins holds the text of each file that something was taken from, by path.
type origins map[string]string

// TypingSite finds the function around a cursor in an open document, whose decoded text is given.
func TypingSite(files *index.Snapshot, document *workspace.Document, text string, cursor int) predict.Site {
	site := predict.TypingAt(files, nameOf(files, document.URI), document.LanguageID, text, cursor)
	site.Edited = editedFiles(files)
	return site
}

// SignaturesAt lists, within a budget, the declarations of other files that the code at a site is likely to use.
func SignaturesAt(files *index.Snapshot, masker *redact.Masker, site predict.Site, budget int) *Signatures {
	result := predict.Ranker{}.Rank(files, resolve.New(files), site)
	elsewhere := slices.DeleteFunc(result.Predictions, func(each predict.Prediction) bool { return each.Source == site.Source })
	s := &Signatures{origins: origins{}, listed: map[string]bool{}}
	add := func(source *index.Source, text string) {
		masker.Learn(source.Text)
		s.origins[source.Path] = source.Text
		s.Files = append(s.Files, model.File{Path: plain(source.Path), Text: text + "\n"})
	}
	examples, cost := fitExamples(result.Examples, min(maxExampleTokens, budget*completionExampleShare/100))
	for _, each := range list(elsewhere, budget-cost) {
		add(each.Source, each.render())
		for _, e := range each.chosen() {
			s.listed[each.Path+e.text] = true
		}
	}
	for _, each := range slices.Backward(examples) {
		add(each.Source, each.Text())
	}
	for i := range s.Files { // last, since one file may show that a word of another is a secret
		s.Files[i].Text = masker.Mask(s.Files[i].Text)
	}
	return s
}

// Withheld reports whether any of the files has become private.
func (o origins) Withheld(files *index.Snapshot) bool {
	for name := range o {
		if !files.MaySend(name) {
			return true
		}
	}
	return false
}

// Outdated reports whether any of the files has changed, or a word in them has turned out to be a secret.
func (s *Signatures) Outdated(files *index.Snapshot, masker *redact.Masker) bool {
	for name, old := range s.origins {
		if text, err := files.Reread(name); err != nil || text != old {
			return true
		}
	}
	return slices.ContainsFunc(s.Files, func(file model.File) bool { return masker.Mask(file.Text) != file.Text })
}

// MissingMembers lists the members that s lacks of the value before the cursor's dot.
func (s *Signatures) MissingMembers(files *index.Snapshot, masker *redact.Masker, site predict.Site) Members {
	found, budget := Members{origins: origins{}}, MemberTokens
	for _, member := range predict.Members(files, resolve.New(files), site) {
		source := member.Source
		text, _, _ := source.Synopsis(member.Symbol)
		if cost := tokens.Estimate(text) + 3; cost <= budget && source != site.Source && !s.listed[source.Path+text] {
			masker.Learn(source.Text)
			found.origins[source.Path] = source.Text
			found.Comments = append(found.Comments, site.Source.Language.CommentPrefix()+" "+masker.Mask(text))
			budget -= cost
		}
	}
	return found
}
