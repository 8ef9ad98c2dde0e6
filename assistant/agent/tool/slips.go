package tool

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/support/spelling"
	"aiserve/extractors"
)

// decoratedSymbol matches a name with what models write around it, as in "(*Cart).Total", "@Total" or "Total(items)".
var decoratedSymbol = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:[\w.]+\.)?\((?:\w+ )?\*?([^()\s]+)\)[. ]|\*)?([\pL_$#][\pL\pN_$#.:]*)(?:\(.*\))?$`)
})

// name returns the symbol as Name or Type.Name.
func (a symbolArguments) name() string {
	written := strings.Trim(a.Symbol, " `")
	match := decoratedSymbol().FindStringSubmatch(written)
	switch {
	case match == nil || strings.HasSuffix(match[2], "operator"): // C++ names one member "operator()".
		return written
	case match[1] != "":
		return match[1] + "." + match[2]
	}
	return match[2]
}

// splitLines takes the lines off a path that was written as FILE:LINE, as results quote it.
func (e Env) splitLines(written string) (string, *extractors.Lines) {
	if e.Files.IsFile(e.relative(written)) {
		return written, nil
	}
	return gather.SplitLines(written)
}

// similarSymbol returns a declared name that differs from symbol in its case, or by a slip in a member's name, or "".
func (e Env) similarSymbol(symbol string) string {
	const maxFiles = 20
	holder, name := resolve.SplitName(symbol)
	titles := map[string]string{} // by lower case
	var known []string
	for _, word := range []string{name, holder} {
		files, _ := index.Declaring(e.Files.Files(), nil, word) // The index ignores case.
		for _, source := range e.Files.Sources(slices.Clone(files[:min(len(files), maxFiles)])) {
			for each := range source.All() {
				title := each.Name
				if holder != "" && !strings.EqualFold(each.Holder(), holder) {
					continue
				} else if holder != "" {
					title = each.Holder() + "." + each.Name
				}
				if lower := strings.ToLower(each.Name); titles[lower] == "" && title != symbol {
					titles[lower], known = title, append(known, lower)
				}
			}
		}
		if holder == "" {
			break
		}
	}
	return titles[spelling.Nearest(name, known)]
}

// similarFile returns the path of a file whose name is a slip away from the one written, or "".
func (e Env) similarFile(written string) string {
	written, _ = gather.SplitLines(written)
	paths := map[string]string{} // by the lower case of as many last parts as were written
	var known []string
	parts := strings.Count(written, "/") + 1
	for _, file := range e.Files.Files() {
		all := strings.Split(strings.ToLower(file.Path), "/")
		if end := strings.Join(all[max(0, len(all)-parts):], "/"); paths[end] == "" && e.Files.Withheld(file.Path, false) == nil {
			paths[end], known = file.Path, append(known, end)
		}
	}
	return paths[spelling.Nearest(written, known)]
}

// didYouMean is a sentence to add to a complaint, or "" for no name.
func didYouMean(name string) string {
	if name == "" {
		return ""
	}
	return " Did you mean " + name + "?"
}
