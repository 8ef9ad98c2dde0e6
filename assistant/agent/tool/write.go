package tool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"aiserve/assistant/gate"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/notebook"
	"aiserve/assistant/workspace/redact"
	"aiserve/extractors"
)

// Draft is a file on its way to being changed. Every edit, whoever makes it, starts as one.
type Draft struct {
	Path     string
	Text     string // as the model sees text, but with its secrets
	Language *extractors.Language
	Anew     bool // Text owes nothing to what the file held, so no remark in it can stand for that

	parsed     *extractors.File // an earlier outline, so that only what changes is parsed
	raw        string
	creates    bool
	newSecrets []string // the placeholders whose values have been restored although the file did not hold them
}

// Draft opens a file for editing. It need not exist.
func (e Env) Draft(name string) (*Draft, error) {
	if err := e.Files.CheckWritable(e.relative(name)); err != nil {
		return nil, named(name, err)
	}
	resolved, err := e.Resolve(name, false)
	if err != nil {
		return nil, err
	}
	if workspace.IsOwnSetting(resolved) {
		return nil, fmt.Errorf("%s holds aiserve's own settings, which only the user changes", name)
	}
	d := &Draft{Path: resolved, Language: extractors.ForPath(resolved), parsed: &extractors.File{}}
	d.raw, err = e.Files.ReadRaw(resolved)
	if d.creates = errors.Is(err, fs.ErrNotExist); err != nil && !d.creates {
		return nil, named(name, err)
	}
	d.Text, err = notebook.Readable(resolved, workspace.Decode(d.raw))
	if err != nil {
		return nil, named(name, err)
	}
	if source := e.Files.Source(resolved); source != nil {
		d.Language, d.parsed = source.Language, source.File
	}
	return d, nil
}

// Outline parses the draft's text, once for each version.
func (d *Draft) Outline() *extractors.File {
	d.parsed = d.parsed.Reparse(d.Language, d.Text)
	return d.parsed
}

// Syntax is how the file writes comments and strings.
func (d *Draft) Syntax() edit.Syntax { return edit.SyntaxOf(d.Path, d.Language) }

// After is the draft's file as it is once set, which Finish made of the draft, has been applied.
func (d Draft) After(set edit.Set) *Draft {
	for _, change := range set {
		d.raw, d.creates, d.newSecrets = change.After, false, nil
	}
	return &d
}

// Unmask puts the secrets back into text that a model has written for the file.
func (e Env) Unmask(d *Draft, text string) (string, error) {
	if !strings.Contains(text, redact.Prefix) {
		return text, nil
	}
	e.Masker.Mask(d.Text) // after a restart, the file itself teaches its placeholders again
	restored, unknown := e.Masker.Restore(text)
	for _, placeholder := range unknown {
		if !strings.Contains(d.Text, placeholder) {
			return "", fmt.Errorf("%s stands for no known value: copy such words exactly", placeholder)
		}
	}
	for _, placeholder := range redact.Placeholders(text) {
		if value, _ := e.Masker.Restore(placeholder); !strings.Contains(d.raw, value) && !slices.Contains(d.newSecrets, placeholder) {
			d.newSecrets = append(d.newSecrets, placeholder)
		}
	}
	return restored, nil
}

// stored returns the bytes of the draft's file.
func (d *Draft) stored() (string, error) {
	text, err := notebook.Stored(d.Path, workspace.Decode(d.raw), d.Text)
	if err != nil {
		return "", err
	}
	return edit.Restyle(d.raw, text)
}

// Finish turns drafts into an edit set. With an error that is a doubt, it returns the set too.
func Finish(drafts ...*Draft) (set edit.Set, err error) {
	var removals []string
	var broken error
	for _, d := range drafts {
		before := edit.Readable(d.Path, d.raw)
		if d.Text == before && !d.creates {
			continue
		}
		if err := edit.CheckMarkers(before, d.Text); err != nil {
			return nil, err
		}
		after, err := d.stored()
		if err != nil {
			return nil, named(d.Path, err)
		}
		if after == d.raw && !d.creates { // only the empty lines between a notebook's cells differ
			continue
		}
		set = append(set, edit.Change{Path: d.Path, Before: d.raw, After: after, Creates: d.creates, NewSecrets: strings.Join(d.newSecrets, " ")})
		removals = append(removals, d.elisions(before)...)
		if broken == nil {
			broken = d.addedError(before)
		}
	}
	return set, WithRemovals(broken, removals...)
}

type replacement struct {
	Path string  `json:"path"`
	Old  string  `json:"old" jsonschema:"Text that occurs once in the file"`
	New  *string `json:"new"`
	All  bool    `json:"all,omitempty" jsonschema:"Replace every occurrence"`
}

type editArguments struct {
	Edits []replacement `json:"edits"`
}

func editFiles(_ context.Context, env Env, arguments editArguments) (plan Plan, err error) {
	if len(arguments.Edits) == 0 {
		return plan, errors.New(`"edits" is missing`)
	}
	drafts, err := env.substituteAll(arguments.Edits)
	if err != nil {
		return plan, err
	}
	return planEdit(drafts...)
}

// planEdit plans the edit that drafts make. With a SyntaxError it returns the plan too.
func planEdit(drafts ...*Draft) (Plan, error) {
	set, err := Finish(drafts...)
	if len(set) == 0 {
		return Plan{Result: "That changes nothing."}, err
	}
	return Plan{Effect: gate.Edit{Changes: set}}, err
}

// substituteAll opens each file once, however often and in whatever spelling it is named. It reports all faults at once.
func (e Env) substituteAll(edits []replacement) (drafts []*Draft, err error) {
	opened, wanted := map[string]*Draft{}, map[*Draft][]replacement{}
	var faults []error
	for _, each := range edits {
		if opened[each.Path] == nil {
			draft, err := e.Draft(each.Path)
			if err != nil {
				faults = append(faults, err)
				continue
			}
			if opened[draft.Path] == nil {
				opened[draft.Path], drafts = draft, append(drafts, draft)
			}
			opened[each.Path] = opened[draft.Path]
		}
		wanted[opened[each.Path]] = append(wanted[opened[each.Path]], each)
	}
	for _, draft := range drafts {
		faults = append(faults, named(draft.Path, e.substitute(draft, wanted[draft]...)))
	}
	return drafts, errors.Join(faults...)
}

func (e Env) substitute(d *Draft, edits ...replacement) (err error) {
	var replacements []edit.Replacement
	for _, r := range edits {
		if r.New == nil {
			return errors.New(`"new" is missing`)
		}
		old, oldErr := e.Unmask(d, workspace.Decode(r.Old))
		text, err := e.Unmask(d, workspace.Decode(*r.New))
		switch {
		case errors.Join(oldErr, err) != nil:
			return errors.Join(oldErr, err)
		case old == "" && d.Text == "":
			d.Text = text
		case d.creates && d.Text == "":
			return fs.ErrNotExist
		default:
			replacements = append(replacements, edit.Replacement{Old: old, New: text, All: r.All})
		}
	}
	e.Masker.Learn(d.Text) // An error may quote lines without those that show them to be secret.
	d.Text, err = edit.Substitute(d.Text, d.Syntax(), replacements...)
	return err
}

type createArguments struct {
	Path    string  `json:"path"`
	Content *string `json:"content"`
}

func createFile(_ context.Context, env Env, arguments createArguments) (plan Plan, err error) {
	draft, err := env.Draft(arguments.Path)
	switch {
	case err != nil:
		return plan, err
	case arguments.Content == nil:
		return plan, errors.New(`"content" is missing`)
	case draft.Text != "" && (env.KnowsWhole == nil || !env.KnowsWhole(draft.Path, Digest(draft.Text))):
		// A whole text from memory could revert what the user has written since, or drop lines that the model never saw.
		return plan, fmt.Errorf("%s exists already, and you have not read all of it as it is now: read it first, or change it with edit", draft.Path)
	}
	if draft.Text, err = env.Unmask(draft, workspace.Decode(*arguments.Content)); err != nil {
		return plan, err
	}
	plan, err = planEdit(draft)
	plan.Whole = []string{draft.Path}
	return plan, err
}
