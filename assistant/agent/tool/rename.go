package tool

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"aiserve/assistant/code/resolve"
	"aiserve/assistant/support/textutil"
	"aiserve/extractors"
)

type renameArguments struct {
	declarationArguments
	To string `json:"to" jsonschema:"The new name alone"`
}

func rename(ctx context.Context, env Env, arguments renameArguments) (Plan, error) {
	_, name := resolve.SplitName(arguments.name())
	env.Files.FetchMentioning(name)
	resolver := resolve.New(env.Files)
	survey, found, err := env.survey(ctx, resolver, arguments.declarationArguments)
	if err != nil {
		return Plan{}, err
	}
	if len(found) > 1 {
		return Plan{}, errors.New(ambiguity(arguments.name(), found))
	}
	target, to := found[0], arguments.To
	usages := survey.Usages(target)
	if err := errors.Join(env.checkRenamable(survey, target, usages), checkNewName(target, usages, to)); err != nil {
		return Plan{}, err
	}
	taken, err := resolver.Survey(ctx, to)
	if err != nil {
		return Plan{}, err
	}
	if place, collides := survey.Collision(target, usages, taken); collides {
		return Plan{}, fmt.Errorf("the name %s would collide with the one at %s: choose another, or change that first", to, placeOf(place))
	}
	drafts, failures := env.renameUsages(usages, to)
	plan, err := planEdit(drafts...)
	plan.CoversUses = true
	for _, failure := range failures {
		plan.Notices = append(plan.Notices, fmt.Sprintf("The rename leaves the old name %s in %s.", target.Name, failure))
	}
	certain, doubtful := splitByDoubt(usages)
	lines := []string{fmt.Sprintf("Renamed %s to %s: %s.", target.Title(), to, countUses(certain))}
	if others := otherTitles(survey.Family(target), target); len(others) > 0 {
		lines = append(lines, "It must share its name with "+textutil.SomeOf(others)+", which changed too.")
	}
	if len(doubtful) > 0 {
		lines = append(lines, fmt.Sprintf("Left unchanged, for you to decide (%d):", len(doubtful)))
	}
	plan.Result = env.lines(append(lines, env.quote(doubtful)...), "", env.coverage(survey, target), renameCaveat(target), env.examplesCaveat(target)).Result
	return plan, err
}

func otherTitles(family []resolve.Declaration, target resolve.Declaration) (titles []string) {
	for _, declaration := range family {
		if title := declaration.Title(); title != target.Title() && !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	return titles
}

// checkRenamable refuses a declaration whose name is not the workspace's to choose.
func (e Env) checkRenamable(survey *resolve.Survey, target resolve.Declaration, usages []resolve.Usage) error {
	isDunder := strings.HasPrefix(target.Name, "__") && strings.HasSuffix(target.Name, "__")
	switch {
	case target.Kind == extractors.Namespace:
		return errors.New("a module or a namespace cannot be renamed with this tool")
	case isDunder || target.Name == target.Source.Language.Traits.ConstructorMethod || target.Name == extractors.Default && !target.IsMember():
		return fmt.Errorf("the language gives the name %s its meaning", target.Name)
	case isGenerated(target.Source.Text):
		return fmt.Errorf("%s is generated: change what it is made from", target.Source.Path)
	}
	for _, declaration := range append(survey.Family(target), target) {
		if survey.IsExternal(declaration) {
			return fmt.Errorf("the name is set by %s, which is in a dependency", titleOf(declaration))
		}
	}
	if !slices.ContainsFunc(usages, func(u resolve.Usage) bool { return u.Doubt == "" && u.Source == target.Source && target.Contains(u.At) }) {
		return fmt.Errorf("the name in %s itself is not understood: use references and edit", titleOf(target))
	}
	_, err := e.Draft(target.Source.Path)
	return err
}

func checkNewName(target resolve.Declaration, usages []resolve.Usage, to string) error {
	language, role := target.Source.Language, extractors.NameDeclaration
	if target.IsMember() {
		role = extractors.MemberDeclaration
	}
	switch {
	case to == target.Name:
		return errors.New("it has that name already")
	case !language.IsIdentifier(to, role):
		return fmt.Errorf("%q is not an identifier in %s", to, language.Name)
	case !language.Traits.ExportsByCase || strings.IndexFunc(to, unicode.IsUpper) == 0:
		return nil
	}
	for _, usage := range usages {
		if usage.Doubt == "" && (path.Dir(usage.Source.Path) != path.Dir(target.Source.Path) || usage.Source.Namespace != target.Source.Namespace) {
			return fmt.Errorf("%s would not be exported, but %s is in another package", to, placeOf(usage))
		}
	}
	return nil
}

var generatedHeader = regexp.MustCompile(`(?m)^\s*(//|#|/?\*+).*(\b[Gg]enerated\b.*DO NOT EDIT|@generated\b)`)

func isGenerated(text string) bool {
	const headerBytes = 2000
	return generatedHeader.MatchString(text[:min(len(text), headerBytes)])
}

// renameUsages drafts each file's certain usages under a new name. It gives a doubt to those in a file that it may not change,
// and lists each such file with the reason.
func (e Env) renameUsages(usages []resolve.Usage, to string) (drafts []*Draft, failures []string) {
	for len(usages) > 0 {
		end := slices.IndexFunc(usages, func(u resolve.Usage) bool { return u.Source != usages[0].Source })
		if end < 0 {
			end = len(usages)
		}
		if draft, err := e.renameInFile(usages[:end], to); err == nil {
			drafts = append(drafts, draft)
		} else {
			if slices.ContainsFunc(usages[:end], func(u resolve.Usage) bool { return u.Doubt == "" }) {
				failures = append(failures, fmt.Sprintf("%s (%v)", usages[0].Source.Path, err))
			}
			for i := range end {
				usages[i].Doubt = err.Error()
			}
		}
		usages = usages[end:]
	}
	return drafts, failures
}

func (e Env) renameInFile(usages []resolve.Usage, to string) (*Draft, error) {
	source := usages[0].Source
	draft, err := e.Draft(source.Path)
	switch {
	case err != nil:
		return nil, err
	case isGenerated(source.Text):
		return nil, errors.New("the file is generated")
	case draft.Text != source.Text:
		return nil, errors.New("the file has changed meanwhile")
	}
	var text strings.Builder
	copied := 0
	for _, usage := range usages {
		if usage.Doubt == "" {
			text.WriteString(source.Text[copied:usage.At.Start] + respell(usage, to))
			copied = usage.At.End
		}
	}
	draft.Text = text.String() + source.Text[copied:]
	return draft, nil
}

// respell writes a shorthand property in full, so that its other half keeps its name.
func respell(usage resolve.Usage, to string) string {
	switch old := usage.Source.TextOf(usage.At); usage.Kind {
	case resolve.ShorthandKey:
		return to + ": " + old
	case resolve.ShorthandValue:
		return old + ": " + to
	default:
		return to
	}
}

// renameCaveat names what else may depend on the old name, or is "".
func renameCaveat(target resolve.Declaration) string {
	switch file := path.Base(target.Source.Path); {
	case strings.TrimSuffix(file, path.Ext(file)) == target.Name:
		return file + " keeps its name."
	case target.IsMember() && target.Kind == extractors.Function:
		return "An interface from outside the workspace may need the old name."
	case target.IsMember():
		return "Stored or serialized data may need the old name."
	}
	return ""
}
