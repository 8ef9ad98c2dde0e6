package extractors

import (
	"runtime"
	"slices"
	"strings"
)

// rustAttributes returns the attributes above an item, without their spaces.
func rustAttributes(item *node) (attributes []string) {
	for _, above := range slices.Backward(item.parent.cachedChildren[:item.index]) {
		if above.kind != "attribute_item" {
			break
		}
		attributes = append(attributes, strings.Join(strings.Fields(above.text()), ""))
	}
	return attributes
}

// rustInactive reports whether a #[cfg] leaves an item out of an ordinary build on this machine, with every feature on.
func rustInactive(item *node) bool {
	if branches := item.parent.parent; branches != nil && branches.kind == "macro_branches" && rustUntakenBranch(item.parent) {
		return true
	}
	return slices.ContainsFunc(rustAttributes(item), func(attribute string) bool {
		condition, ok := strings.CutPrefix(attribute, "#[cfg(")
		return ok && !rustHolds(condition)
	})
}

// rustUntakenBranch reports whether cfg_if! takes a block other than this one.
func rustUntakenBranch(block *node) bool {
	holds := true
	for _, part := range block.parent.cachedChildren {
		switch condition, ok := strings.CutPrefix(strings.Join(strings.Fields(part.text()), ""), "[cfg("); {
		case ok:
			holds = rustHolds(condition)
		case !strings.HasPrefix(part.text(), "{"):
		case holds:
			return part != block
		default:
			holds = true // a last "else" has no condition
		}
	}
	return true
}

// rustHolds evaluates the condition at the start of text, which has no spaces.
func rustHolds(text string) bool {
	holds, _ := rustCondition(text)
	return holds
}

func rustCondition(text string) (holds bool, rest string) {
	end := strings.IndexAny(text+")", "(,)")
	word, rest := text[:end], text[end:]
	if !strings.HasPrefix(rest, "(") {
		key, value, hasValue := strings.Cut(word, "=")
		if hasValue && key != "target_os" && key != "target_family" && key != "target_arch" {
			return true, rest
		}
		return rustPlatform(strings.Trim(value, `"`)) || rustPlatform(key), rest
	}
	var results []bool
	for strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, ",") && !strings.HasPrefix(rest, ",)") {
		holds, rest = rustCondition(rest[1:])
		results = append(results, holds)
	}
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, ","), ")")
	switch word {
	case "not":
		return !results[0], rest
	case "any":
		return slices.Contains(results, true), rest
	}
	return !slices.Contains(results, false), rest
}

// rustPlatform reports whether this is one of Rust's names for the machine that aiserve runs on.
func rustPlatform(name string) bool {
	switch name {
	case "unix":
		return runtime.GOOS != "windows"
	case "macos":
		return runtime.GOOS == "darwin"
	case "x86_64":
		return runtime.GOARCH == "amd64"
	case "aarch64":
		return runtime.GOARCH == "arm64"
	}
	return name == runtime.GOOS
}
