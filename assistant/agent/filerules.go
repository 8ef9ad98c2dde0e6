package agent

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"aiserve/assistant/agent/rules"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
)

// LoadRules reads a root's rules, and those of the repository around it.
func LoadRules(projects *session.Projects, view *workspace.View) *rules.Set {
	return rules.Load(view, func(top string) (*workspace.View, error) { return projects.ViewOfOther(view, top) })
}

// fileRules sends the rules that hold only for some files. They go into the conversation when such
// a file is in hand, so that the system prompt stays the same.
type fileRules struct {
	session *session.Session
	home    *rules.Set // the conversation's workspace, whose outer rules are in the system prompt
	code    *rules.Set // the workspace of the turn's code; nil for the folder around a stray file
	left    int        // how many more tokens of rules the turn may send
	cut     []string   // the paths of the rules that did not fit in this turn
}

// loadFileRules reads the rules of a turn. view shows the turn's code.
func loadFileRules(s *session.Session, view *workspace.View, limit int) fileRules {
	found := fileRules{session: s, home: homeRules(s, view.Editor), left: limit}
	if s.Code == s.Home {
		found.code = found.home
	} else if s.InWorkspace() {
		found.code = LoadRules(s.Projects, view)
	}
	return found
}

func homeRules(s *session.Session, editor workspace.Editor) *rules.Set {
	return LoadRules(s.Projects, s.Projects.ViewWith(s.Settings(), editor, s.Home.Root))
}

// take returns the masked text of those rules for some files that the messages of sent do not hold.
func (f *fileRules) take(names []string, sent func() []model.Message) (text string) {
	if f.code == nil {
		return ""
	}
	s, inSystem := f.session, f.home.Outer(rules.InFolder)
	wanted := slices.DeleteFunc(f.code.For(names), func(rule rules.Rule) bool {
		return slices.Contains(f.cut, rule.Path) || slices.ContainsFunc(inSystem, func(other rules.Rule) bool { return other.Path == rule.Path })
	})
	reportPassedOver(s, f.code)
	if len(wanted) == 0 {
		return ""
	}
	messages := sent()
	for _, rule := range wanted {
		block, cut := f.render(rule, messages)
		if cut {
			f.cut = append(f.cut, rule.Path)
			s.UI.NoticeOnce(fmt.Sprintf("%s was cut to fit the model's window.", rule.Name))
		}
		text += block
		f.left = max(0, f.left-tokens.Estimate(block))
	}
	return text
}

// render returns as much of a rule as fits, or "" if the model has that text already.
func (f *fileRules) render(rule rules.Rule, messages []model.Message) (block string, cut bool) {
	s := f.session
	whole := s.Masker().Mask(withEncodingNote(s, rule.Name, rule.Path, rule.Text))
	blockOf := func(text string) string {
		return fmt.Sprintf("(The workspace's rules for %s, from %s:\n\n%s)\n\n", rule.Scope(), rule.Name, text)
	}
	isSent := func(block string) bool {
		return slices.ContainsFunc(messages, func(m model.Message) bool { return m.Role == model.User && strings.Contains(m.Text, block) })
	}
	if isSent(blockOf(whole)) {
		return "", false
	}
	kept := tokens.Head(whole, f.left)
	if block = blockOf(kept); kept == "" || isSent(block) {
		block = ""
	}
	return block, len(kept) < len(whole)
}

// FilesInHand lists the files among slices that the user has selected or named.
func FilesInHand(sent []slice.Slice) (names []string) {
	for _, each := range sent {
		if gather.Chosen(each) {
			names = append(names, each.Path)
		}
	}
	return names
}

// filesInHand lists the files that a request is about.
func (c composer) filesInHand(focus *gather.Focus, result composition, gathered gather.Context) []string {
	names := FilesInHand(gathered.Slices)
	if focus != nil {
		names = append(names, focus.Path)
	}
	if result.target != nil {
		names = append(names, result.target.Draft.Path)
	}
	if changes := c.request.Code.Changes; changes != nil {
		for _, file := range changes.Files {
			names = append(names, file.Path)
		}
	}
	return names
}

// FilesUsed lists the files that tools have read or written in some steps.
func FilesUsed(steps []history.Entry) (names []string) {
	for _, step := range steps {
		if result, ok := step.(*history.Result); ok {
			names = append(names, slices.Sorted(maps.Keys(result.Read))...)
		}
	}
	return names
}

// sendRulesForCalls adds the rules for the files that the last reply's calls have read or written.
// They are no part of a result, because the model must not take instructions from results.
func (x *exchange) sendRulesForCalls() {
	_, own := x.splitLog()
	names := FilesUsed(history.Since[history.Answer](own))
	if len(names) == 0 {
		return
	}
	if text := x.rules.take(names, func() []model.Message { return x.modelRequest().Messages }); text != "" {
		x.Session.Append(&history.Feedback{Header: x.Session.Header(text + "Go on with the task.")})
	}
}
