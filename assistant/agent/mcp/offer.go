package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/gate/rules"
	"aiserve/assistant/llm/tokens"
)

// maxInstructionsSize is the most tokens of one server's instructions.
const maxInstructionsSize = 1000

// Room is what one model has left for the tools of servers.
type Room struct {
	Model         string // the endpoint's ID
	Tokens, Tools int
}

// toolset is the selected tools of one server.
type toolset struct {
	server       string
	instructions string
	tools        []tool.Tool
}

// Tools starts the servers that are not running yet, and returns tools that fit the room. Any other
// tool is reached through a search. It tells the user about the servers that are not available.
func (s *Servers) Tools(ctx context.Context, room Room) []tool.Tool {
	sets := s.toolsets(ctx)
	direct, deferred := divide(sets, room, s.pool.refusals.of(room.Model))
	if len(deferred) > 0 {
		for _, each := range direct {
			room.Tokens -= tokens.OfTool(each.Tool)
		}
		direct = append(direct, searchTools(deferred, room.Tokens)...)
	}
	for i := range direct {
		direct[i].External = true
	}
	for _, set := range sets {
		if set.instructions != "" && len(set.tools) > 0 { // Every line is quoted, so that none can pass for a heading of aiserve's own.
			direct[0].Instructions += fmt.Sprintf("From %s:\n> %s\n\n", set.server, strings.ReplaceAll(set.instructions, "\n", "\n> "))
		}
	}
	return direct
}

func (s *Servers) toolsets(ctx context.Context) (sets []toolset) {
	connections := slices.DeleteFunc(inOrder(s.connections()), func(c *connection) bool { return slices.Contains(s.failed, c) })
	for _, c := range connections {
		c.start()
	}
	taken := map[string]bool{}
	for _, c := range connections {
		l, err := c.await(ctx)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			s.session.UI.NoticeOnce(err.Error())
			s.failed = append(s.failed, c)
			continue
		}
		listed, _ := l.tools.get(ctx) // After a failure, the last list still serves.
		l.prompts.refresh(l.ctx)
		l.resources.refresh(l.ctx)
		for _, notice := range c.unmatched(listed) {
			s.session.UI.NoticeOnce(notice)
		}
		set := toolset{server: c.name}
		set.instructions, _ = tokens.Shorten(c.clean(l.session.InitializeResult().Instructions), maxInstructionsSize)
		for _, remote := range s.selected(c, listed) {
			each := c.toolFor(remote)
			each.Name = uniqueName(each.Name, taken)
			set.tools = append(set.tools, each)
		}
		sets = append(sets, set)
	}
	return sets
}

// unmatched returns a notice for each misspelt name in a server's "tools" setting.
func (c *connection) unmatched(listed []remoteTool) (notices []string) {
	for _, pattern := range c.settings.Tools {
		if !slices.ContainsFunc(listed, func(each remoteTool) bool { return rules.MatchesAny([]string{pattern}, each.name) }) {
			notices = append(notices, fmt.Sprintf("The MCP server %q has no tool that matches %q.", c.name, pattern))
		}
	}
	return notices
}

// divide chooses the tools that go with every request. Servers go whole or not at all, the smallest first,
// since a model that sees a part of a server's tools takes it for all. A tool that the provider would refuse is always deferred.
func divide(sets []toolset, room Room, refused func(name string) bool) (direct []tool.Tool, deferred []toolset) {
	const searchTokens = 400 // for the two tools of the search, before they list any names
	usable := func(set toolset) []tool.Tool {
		return slices.DeleteFunc(slices.Clone(set.tools), func(each tool.Tool) bool { return refused(each.Name) || !hasPlainParameters(each) })
	}
	sizes := map[string]int{}
	total, count, all := 0, 0, 0
	for _, set := range sets {
		for _, each := range usable(set) {
			sizes[set.server] += tokens.OfTool(each.Tool)
			count++
		}
		total, all = total+sizes[set.server], all+len(set.tools)
	}
	if total > room.Tokens || count > room.Tools || count < all {
		room.Tokens, room.Tools = room.Tokens-searchTokens, room.Tools-2
	}
	for _, set := range slices.SortedStableFunc(slices.Values(sets), func(a, b toolset) int { return cmp.Compare(sizes[a.server], sizes[b.server]) }) {
		if fitting := usable(set); sizes[set.server] <= room.Tokens && len(fitting) <= room.Tools {
			room.Tokens, room.Tools = room.Tokens-sizes[set.server], room.Tools-len(fitting)
			direct = append(direct, fitting...)
			set.tools = slices.DeleteFunc(slices.Clone(set.tools), func(each tool.Tool) bool { return indexOfTool(fitting, each.Name) >= 0 })
		}
		if len(set.tools) > 0 {
			deferred = append(deferred, set)
		}
	}
	return direct, deferred
}

// hasPlainParameters reports whether Anthropic accepts the names of a tool's parameters.
func hasPlainParameters(t tool.Tool) bool {
	for name := range t.Parameters["properties"].(object) {
		if dotless := strings.ReplaceAll(name, ".", "_"); name == "" || len(name) > longestName || plainName(dotless) != dotless {
			return false
		}
	}
	return true
}

func indexOfTool(tools []tool.Tool, name string) int {
	return slices.IndexFunc(tools, func(each tool.Tool) bool { return each.Name == name })
}
