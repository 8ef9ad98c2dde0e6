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

// MemberTokens is the most that Signatures.Members adds to a completion.
const MemberTokens = 250

// Signatures is what a completion is told about other files.
type Signatures struct {
	Files []model.File // masked, with the likeliest last

	sources map[string]string // the text of each file that it shows
	listed  map[string]bool   // by path and synopsis
}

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
	s := &Signatures{sources: map[string]string{}, listed: map[string]bool{}}
	for _, each := range list(elsewhere, budget) {
		masker.Learn(each.Text)
		s.sources[each.Path] = each.Text
		s.Files = append(s.Files, model.File{Path: plain(each.Path), Text: each.render() + "\n"})
		for _, e := range each.chosen() {
			s.listed[each.Path+e.text] = true
		}
	}
	for i := range s.Files { // last, since one file may show that a word of another is a secret
		s.Files[i].Text = masker.Mask(s.Files[i].Text)
	}
	return s
}

// Withheld reports whether any of the files has become private.
func (s *Signatures) Withheld(view *workspace.View) bool {
	for name := range s.sources {
		if view.Withheld(name, false) != nil {
			return true
		}
	}
	return false
}

// Outdated reports whether any of the files has changed.
func (s *Signatures) Outdated(view *workspace.View) bool {
	for name, old := range s.sources {
		if text, err := view.ReadAgain(name, old); err != nil || text != old {
			return true
		}
	}
	return false
}

// Members lists the members that s lacks of the value before the cursor's dot, as masked comments, a line each.
func (s *Signatures) Members(files *index.Snapshot, masker *redact.Masker, site predict.Site) (comments []string) {
	budget := MemberTokens
	for _, member := range predict.Members(files, resolve.New(files), site) {
		text, _, _ := member.Source.Synopsis(member.Symbol)
		if member.Source == site.Source || s.listed[member.Source.Path+text] {
			continue
		}
		if cost := tokens.Estimate(text) + 3; cost <= budget {
			masker.Learn(member.Source.Text)
			comments, budget = append(comments, site.Source.Language.CommentPrefix()+" "+masker.Mask(text)), budget-cost
		}
	}
	return comments
}
