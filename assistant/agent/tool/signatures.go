package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/support/textutil"
	"aiserve/extractors"
)

const (
	maxChangedSignatures = 8
	maxCallersShown      = 12 // of each
)

// revision is a file before and after an edit.
type revision struct {
	before *extractors.File
	after  *index.Source
}

// changedSignature is a function as it was before an edit.
type changedSignature struct {
	path, fullName string
	removed        bool
}

// StaleCallers lists the uses of each function whose signature an applied edit has changed or
// removed, apart from those on lines that the edit has changed too. It returns "" if there are none.
// It leaves env showing the files as they were, since only those say what the uses meant.
func StaleCallers(ctx context.Context, env Env, applied edit.Set) string {
	revisions := map[string]revision{}
	for _, change := range applied {
		if after := env.Files.Source(change.Path); after != nil && !change.Creates {
			revisions[change.Path] = revision{after.Reparse(after.Language, edit.Readable(change.Path, change.Before)), after}
		}
	}
	changed := changedSignatures(env, applied, revisions)
	if len(changed) == 0 {
		return ""
	}
	for name, each := range revisions {
		env.Files.Adopt(name, "", each.before.Text)
	}
	resolver := resolve.New(env.Files)
	var lines, unchecked []string
	for i, signature := range changed {
		if i >= maxChangedSignatures {
			unchecked = append(unchecked, signature.fullName)
			continue
		}
		callers, err := signature.callers(ctx, env, resolver)
		if err != nil {
			unchecked = append(unchecked, signature.fullName)
			continue
		}
		lines = append(lines, signature.report(env, untouched(callers, revisions))...)
	}
	if len(unchecked) > 0 {
		lines = append(lines, marker.Note("The callers of "+textutil.SomeOf(unchecked)+" were not looked for: use references."))
	}
	return strings.TrimSpace(env.lines(lines, "").Result)
}

// changedSignatures passes over a function that the edit has only moved to another file.
func changedSignatures(env Env, applied edit.Set, revisions map[string]revision) (changed []changedSignature) {
	for _, change := range applied {
		file, known := revisions[change.Path]
		if !known {
			continue
		}
		for old := range file.before.All() {
			if old.Kind != extractors.Function || old.Name == "" {
				continue
			}
			namesakes := func(in *index.Source) []*extractors.Symbol {
				return slices.DeleteFunc(slices.Clone(in.Named(old.Name)), func(s *extractors.Symbol) bool { return s.FullName() != old.FullName() })
			}
			keeps := func(in *index.Source) bool {
				return in != nil && slices.ContainsFunc(namesakes(in), func(s *extractors.Symbol) bool { return signatureOf(in.File, s) == signatureOf(file.before, old) })
			}
			signature := changedSignature{change.Path, old.FullName(), len(namesakes(file.after)) == 0}
			moved := signature.removed && slices.ContainsFunc(applied, func(other edit.Change) bool { return keeps(env.Files.Source(other.Path)) })
			if !keeps(file.after) && !moved && !slices.Contains(changed, signature) {
				changed = append(changed, signature)
			}
		}
	}
	return changed
}

// signatureOf is a function's heading from the line of its name, without its layout.
func signatureOf(file *extractors.File, function *extractors.Symbol) string {
	heading := file.Heading(function)
	for name := range resolve.Occurrences(heading, function.Name) {
		heading = heading[strings.LastIndexByte(heading[:name.Start], '\n')+1:]
		break
	}
	return strings.ReplaceAll(strings.Join(strings.Fields(heading), ""), ",)", ")")
}

// callers finds the uses of the function, and the declarations that override or implement it.
func (c changedSignature) callers(ctx context.Context, env Env, resolver *resolve.Resolver) ([]resolve.Usage, error) {
	declared := resolver.Declared(env.Files.Source(c.path), c.fullName)
	if len(declared) == 0 {
		return nil, nil
	}
	target := declared[0]
	constructs := target.Parent != nil && target.Name == target.Source.Language.Traits.ConstructorMethod
	if constructs {
		target.Symbol = target.Parent
	}
	survey, err := resolver.Survey(ctx, target.Name)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(survey.Usages(target), func(u resolve.Usage) bool {
		called := strings.IndexAny(u.Source.Text[u.At.End:], "(<") == 0
		own := u.Kind == resolve.Declares && u.Source == target.Source && target.Contains(u.At)
		imports := slices.ContainsFunc(u.Source.Imports, func(each extractors.Import) bool { return each.Contains(u.At) })
		return own || imports && !c.removed || u.Kind == resolve.Documents || !called && (constructs || u.Doubt != "" && !c.removed)
	}), nil
}

// untouched keeps the usages whose lines the edit has left alone, and moves them to where they are now.
func untouched(usages []resolve.Usage, revisions map[string]revision) (kept []resolve.Usage) {
	splices := map[string][]edit.Splice{}
	for name, each := range revisions {
		splices[name] = edit.Splices(each.before.Text, each.after.Text)
	}
	for _, usage := range usages {
		line, shift, touched := usage.Source.SpanOf(usage.Source.LinesOf(usage.At)), 0, false
		for _, splice := range splices[usage.Source.Path] {
			if splice.End <= line.Start {
				shift += len(splice.Text) - (splice.End - splice.Start)
			} else if splice.Start <= line.End {
				touched = true
			}
		}
		if file, edited := revisions[usage.Source.Path]; edited {
			usage.Source, usage.At = file.after, extractors.Span{Start: usage.At.Start + shift, End: usage.At.End + shift}
		}
		if !touched {
			kept = append(kept, usage)
		}
	}
	return kept
}

func (c changedSignature) report(env Env, callers []resolve.Usage) []string {
	quoted := env.quote(slices.Concat(splitByDoubt(callers)))
	if len(quoted) == 0 {
		return nil
	}
	heading := fmt.Sprintf("The signature of %s has changed. Check these uses, which the edit left as they were:", c.fullName)
	if c.removed {
		heading = fmt.Sprintf("%s is no longer in %s, but is still named here:", c.fullName, c.path)
	}
	if rest := len(quoted) - maxCallersShown; rest > 0 {
		quoted = append(quoted[:maxCallersShown], marker.MoreLines(rest)+" references or search gives them.")
	}
	return append([]string{heading}, quoted...)
}
