package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/gate/edit"
	"aiserve/extractors"
)

// restorer puts back the decorators that a reply leaves out. A lost one is easy to miss in a
// diff, and may be all that guards a function.
type restorer struct {
	before, after *extractors.File
	replaced      extractors.Span // of before
	replacement   extractors.Span // of after
	instruction   instruction

	splices  []edit.Splice // of after
	restored []string      // the decorators' names
	lost     []string      // what had no place to go back to
}

// restoreDecorators compares the target with its replacement, which is span of text.
func (t *Target) restoreDecorators(text string, span extractors.Span) *restorer {
	r := &restorer{before: t.Draft.Outline(), replaced: t.Span, replacement: span}
	old := r.before.Declarations(t.Span)
	if names := decoratorNames(old); len(names) > 0 {
		r.after = r.before.Reparse(t.Draft.Language, text)
		now := r.after.Declarations(span)
		r.instruction = instruction{t.Request, t.Draft.Language, append(names, decoratorNames(now)...)}
		r.restore(old, now)
		slices.SortStableFunc(r.splices, func(a, b edit.Splice) int { return a.Start - b.Start })
	}
	return r
}

func decoratorNames(declarations ...*extractors.Declaration) (names []string) {
	for _, d := range declarations {
		for _, decorator := range d.Decorators {
			names = append(names, decorator.Name)
		}
		names = append(names, decoratorNames(d.Members...)...)
	}
	return names
}

// compare pairs the declarations of one scope: by name, and then what was renamed by its parameters or by being the only one left.
func (r *restorer) compare(old, now []*extractors.Declaration) {
	type declaration = extractors.Declaration
	for _, key := range []func(*declaration) string{
		func(d *declaration) string { return d.Name + edit.Squeeze(d.Parameters) },
		func(d *declaration) string { return d.Name },
	} {
		old, now = pair(old, now, key, false, r.restore)
	}
	for _, key := range []func(*declaration) string{
		func(d *declaration) string { return d.Kind + edit.Squeeze(d.Parameters) },
		func(d *declaration) string { return d.Kind },
	} {
		old, now = pair(old, now, key, true, r.restore)
	}
	// What is left was deleted, unless something new could be it under another name.
	for _, d := range old {
		if !slices.ContainsFunc(now, func(other *declaration) bool { return other.Kind == d.Kind }) {
			continue
		}
		names := decoratorNames(now...)
		for _, decorator := range d.Decorators {
			if !slices.Contains(names, decorator.Name) && r.mustStay(decorator) {
				r.lost = append(r.lost, fmt.Sprintf("the decorator %s of %s", decorator.Name, d.Name))
			}
		}
	}
}

// pair calls found for items of the same key, in order, and returns the others. If sure is set,
// it pairs only under a key that has as many items on each side.
func pair[T comparable](old, now []T, key func(T) string, sure bool, found func(old, now T)) (oldLeft, nowLeft []T) {
	candidates, surplus, paired := map[string][]T{}, map[string]int{}, map[T]bool{}
	for _, item := range now {
		candidates[key(item)] = append(candidates[key(item)], item)
		surplus[key(item)]++
	}
	for _, item := range old {
		surplus[key(item)]--
	}
	for _, item := range old {
		k := key(item)
		if len(candidates[k]) == 0 || sure && surplus[k] != 0 {
			oldLeft = append(oldLeft, item)
			continue
		}
		found(item, candidates[k][0])
		paired[candidates[k][0]], candidates[k] = true, candidates[k][1:]
	}
	return oldLeft, slices.DeleteFunc(slices.Clone(now), func(item T) bool { return paired[item] })
}

func (r *restorer) mustStay(decorator extractors.Decorator) bool {
	return r.replaced.Contains(decorator.Span) && !r.instruction.isAbout(decorator.Name)
}

// restore gives now the decorators that old had. Each goes before the next that has stayed, since their order matters.
func (r *restorer) restore(old, now *extractors.Declaration) {
	stayed := r.survivors(old, now)
	for i, decorator := range old.Decorators {
		if _, present := stayed[i]; present || !r.mustStay(decorator) {
			continue
		}
		at := now.Subject
		for j := len(old.Decorators) - 1; j > i; j-- {
			if start, present := stayed[j]; present {
				at = start
			}
		}
		r.splices = append(r.splices, edit.Splice{Start: at, End: at, Text: r.laidOut(decorator, at)})
		r.restored = append(r.restored, decorator.Name)
	}
	r.dropEchoes(now)
	r.compare(old.Members, now.Members)
}

// dropEchoes removes a decorator that the reply repeats from above the replaced text.
func (r *restorer) dropEchoes(now *extractors.Declaration) {
	above := map[string]bool{}
	for _, decorator := range now.Decorators {
		text := edit.Squeeze(r.after.TextOf(decorator.Span))
		if decorator.Start < r.replacement.Start {
			above[text] = true
		} else if above[text] {
			next := len(r.after.Text) - len(strings.TrimLeft(r.after.Text[decorator.End:], " \t\n"))
			r.splices = append(r.splices, edit.Splice{Start: decorator.Start, End: next})
		}
	}
}

// survivors maps the index of each decorator of old that now still has, perhaps with other arguments, to its new offset.
func (r *restorer) survivors(old, now *extractors.Declaration) map[int]int {
	type item struct {
		extractors.Decorator
		index int
		text  string
	}
	items := func(file *extractors.File, d *extractors.Declaration) (all []item) {
		for i, decorator := range d.Decorators {
			all = append(all, item{decorator, i, edit.Squeeze(file.TextOf(decorator.Span))})
		}
		return all
	}
	stayed := map[int]int{}
	note := func(old, now item) { stayed[old.index] = now.Start }
	missing, added := pair(items(r.before, old), items(r.after, now), func(i item) string { return i.text }, false, note)
	missing, added = pair(missing, added, func(i item) string { return i.Name }, false, note)
	for _, each := range missing {
		if i := slices.IndexFunc(added, func(other item) bool { return succeeds(other.Name, each.Name) }); i >= 0 {
			note(each, added[i])
		}
	}
	return stayed
}

// succeeds reports whether one decorator is another form of the other, as "cache" is of
// "lru_cache" and "GetMapping" of "RequestMapping". The two would not work together.
func succeeds(name, earlier string) bool {
	const shortestStem = 5
	name, earlier = strings.ToLower(name), strings.ToLower(earlier)
	stem := name[len(name)-edit.SharedEnd(name, earlier):]
	return len(stem) >= shortestStem && !strings.HasSuffix(stem, "required") // guards add up
}

// laidOut is the decorator as it is to be inserted at an offset: on a line of its own if it had one.
func (r *restorer) laidOut(decorator extractors.Decorator, at int) string {
	text := r.before.TextOf(decorator.Span)
	was, now := leadOf(r.before, decorator.Start), leadOf(r.after, at)
	rest := r.before.Text[decorator.End:r.before.SpanOf(r.before.LinesOf(decorator.Span)).End]
	if comment := strings.TrimSpace(rest); strings.HasPrefix(comment, "//") || strings.HasPrefix(comment, "# ") {
		text, rest = text+rest, ""
	}
	if strings.TrimSpace(now) != "" && !strings.Contains(text, "//") || strings.TrimSpace(rest) != "" {
		return text + " "
	}
	indent := now[:len(now)-len(strings.TrimLeft(now, " \t"))]
	return strings.ReplaceAll(text, "\n"+was, "\n"+indent) + "\n" + indent
}

// leadOf is the text before offset on its line.
func leadOf(file *extractors.File, offset int) string {
	return file.Text[strings.LastIndexByte(file.Text[:offset], '\n')+1 : offset]
}
