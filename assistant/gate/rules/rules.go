// Package rules matches commands and MCP tools against the user's allow and deny patterns. A
// command line is parsed, and each command in it is matched alone.
package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The prefixes that say what a pattern is for. A pattern with no prefix is for a command with no network.
const (
	networkPrefix = "network:"
	mcpPrefix     = "mcp:"
)

// unknown stands for a part of a word that only the running shell knows. Only a "*" matches it.
const unknown = "\x00"

// Rules is the user's patterns. In a pattern, "*" stands for any text.
type Rules struct{ Allow, Deny []string }

// AllowsCommand reports whether every command in a line matches an allow pattern. A line that
// writes to a file, sets a variable or defines a function is never allowed, since its words do not
// show what it does.
func (r Rules) AllowsCommand(line string, network bool) bool {
	patterns := withPrefix(r.Allow, networkPrefix)
	if !network {
		patterns = append(patterns, withPrefix(r.Allow, "")...)
	}
	commands, plain, err := parse(line)
	return err == nil && plain && len(commands) > 0 && !slices.ContainsFunc(commands, func(words []string) bool {
		return firstMatch(patterns, strings.Join(words, " ")) == ""
	})
}

// DeniesCommand returns the deny pattern that some command in a line matches, or "". A line that
// cannot be parsed is denied by the first pattern, since nothing shows that it is harmless.
func (r Rules) DeniesCommand(line string, network bool) string {
	patterns := withPrefix(r.Deny, "")
	if network {
		patterns = append(patterns, withPrefix(r.Deny, networkPrefix)...)
	}
	if len(patterns) == 0 {
		return ""
	}
	return denial{patterns, map[string]bool{}}.ofLine(line)
}

// wrappers run a command that is among their arguments, and shells run one that is inside an argument.
var (
	wrappers = strings.Fields("env sudo doas time timeout nice nohup command builtin exec xargs find stdbuf setsid npx uv poetry")
	shells   = strings.Fields("sh bash zsh dash eval")
)

// denial is one search for a deny pattern that matches.
type denial struct {
	patterns []string
	tried    map[string]bool // A chain of shells leads to the same inner line in very many ways.
}

func (d denial) ofLine(line string) string {
	if d.tried[line] {
		return ""
	}
	d.tried[line] = true
	commands, _, err := parse(line)
	if err != nil {
		return d.patterns[0]
	}
	for _, words := range commands {
		if pattern := d.ofWords(words); pattern != "" {
			return pattern
		}
	}
	return ""
}

func (d denial) ofWords(words []string) string {
	program := path.Base(words[0])
	if pattern := firstMatch(d.patterns, strings.Join(slices.Concat([]string{program}, words[1:]), " ")); pattern != "" {
		return pattern
	}
	if pattern := firstMatch(d.patterns, strings.Join(words, " ")); pattern != "" {
		return pattern
	}
	for i := 1; i < len(words); i++ {
		pattern := ""
		if slices.Contains(wrappers, program) && !slices.Contains(wrappers, path.Base(words[i])) {
			pattern = d.ofWords(words[i:])
		} else if slices.Contains(shells, program) {
			pattern = d.ofLine(strings.ReplaceAll(strings.Join(words[i:], " "), unknown, "_"))
		}
		if pattern != "" {
			return pattern
		}
	}
	return ""
}

// AllowsTool reports whether an allow pattern matches an MCP tool, which is named SERVER/TOOL.
func (r Rules) AllowsTool(name string) bool {
	return firstMatch(withPrefix(r.Allow, mcpPrefix), name) != ""
}

// DeniesTool returns the deny pattern that matches an MCP tool, or "".
func (r Rules) DeniesTool(name string) string { return firstMatch(withPrefix(r.Deny, mcpPrefix), name) }

// MatchesAny reports whether any of the patterns matches all of text.
func MatchesAny(patterns []string, text string) bool { return firstMatch(patterns, text) != "" }

// withPrefix returns the patterns of one kind, without their prefix.
func withPrefix(patterns []string, prefix string) (found []string) {
	for _, pattern := range patterns {
		own := ""
		for _, known := range []string{networkPrefix, mcpPrefix} {
			if strings.HasPrefix(pattern, known) {
				own = known
			}
		}
		if rest := strings.Join(strings.Fields(pattern[len(own):]), " "); own == prefix && rest != "" {
			found = append(found, rest)
		}
	}
	return found
}

// firstMatch returns the first pattern that matches all of text, or "". A last " *" also matches no arguments at all.
func firstMatch(patterns []string, text string) string {
	for _, pattern := range patterns {
		start, open := strings.CutSuffix(pattern, " *")
		expression := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(start, "")), `\*`, ".*")
		if open {
			expression += "( .*)?"
		}
		if regexp.MustCompile("(?s)^" + expression + "$").MatchString(text) {
			return pattern
		}
	}
	return ""
}

// parse returns the words of every command in a line, also of those inside substitutions. plain
// is false if the line does more than run those commands.
func parse(line string) (commands [][]string, plain bool, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, false, err
	}
	plain = true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			var words []string
			for _, word := range node.Args {
				words = append(words, textOf(word.Parts))
			}
			if len(words) > 0 {
				commands = append(commands, words)
			}
		case *syntax.Redirect:
			plain = plain && harmless(node)
		case *syntax.Assign, *syntax.FuncDecl, *syntax.DeclClause, *syntax.ForClause, *syntax.ArithmCmd, *syntax.ArithmExp, *syntax.LetClause, *syntax.TestClause:
			plain = false
		case *syntax.ParamExp:
			plain = plain && node.Exp == nil && node.Index == nil && node.Slice == nil && !node.Excl // These can assign, or run what a variable holds.
		}
		return true
	})
	return commands, plain, nil
}

// harmless reports whether a redirection neither writes a file nor opens a connection.
func harmless(redirect *syntax.Redirect) bool {
	target := textOf(redirect.Word.Parts)
	switch redirect.Op {
	case syntax.DplOut, syntax.DplIn:
		return strings.Trim(target, "0123456789-") == ""
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return true
	case syntax.RdrIn:
		return !strings.HasPrefix(target, "/dev/") && !strings.Contains(target, unknown) || target == "/dev/null"
	}
	return target == "/dev/null"
}

// textOf returns a word as the program gets it.
func textOf(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(textOf(part.Parts))
		default:
			text.WriteString(unknown)
		}
	}
	return text.String()
}
