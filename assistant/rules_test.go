package assistant_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aiserve/assistant/command/doctor"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const monorepo = `-- .git/HEAD --
-- AGENTS.md --
Top rule.
-- CLAUDE.md --
canary
-- .github/copilot-instructions.md --
Copilot rule.
-- .github/instructions/sql.instructions.md --
---
applyTo: "**/*.sql"
---
SQL rule.
-- .cursor/rules/always.mdc --
---
globs:
alwaysApply: true
---
Constant rule.
-- .cursor/rules/web/scripts.mdc --
---
description: Scripts
globs: *.{ts,tsx},web/**/*.js
alwaysApply: false
---
Script rule.
-- .cursor/rules/manual.mdc --
---
alwaysApply: false
---
canary
-- .claude/skills/release/SKILL.md --
---
name: release
description: Use when cutting a version.
---
Tag it first.
-- .claude/commands/git/ticket.md --
---
allowed-tools: Bash(git add:*), Read
argument-hint: [number] [priority]
model: haiku
---
Mend ticket $1 at priority $2.
-- api/CLAUDE.md --
API rule.
-- api/db/AGENTS.md --
Database rule.
-- api/db/query.py --
x = 1
-- api/db/schema.sql --
select 1;
-- web/page.tsx --
let x = 1
`

func (s *user) system() string { return s.model.Last().Messages[0].Content }

func TestRulesGoFromTheTopDownToTheFileInHand(t *testing.T) {
	t.Parallel()
	s := start(t, monorepo)
	s.ask("Hello.")
	system := s.system()
	Contains(t, system, "Top rule.", "Copilot rule.", "Constant rule.", ".claude/skills/release/SKILL.md: Use when cutting a version.")
	Lacks(t, s.model.Traffic(), "API rule.", "Script rule.", "SQL rule.", "Tag it first.", "alwaysApply")

	s.step("a selection, once", func(t *testing.T) {
		_, rest, _ := strings.Cut(s.sent(s.line("api/db/query.py", 1), "Why?"), "API rule.")
		Contains(t, rest, "files in api/db/, from api/db/AGENTS.md", "Database rule.")
		Lacks(t, s.sent(s.line("api/db/query.py", 1), "And?"), "rule.")
		s.Write("api/CLAUDE.md", "Changed rule.")
		Contains(t, s.sent(s.line("api/db/query.py", 1), "Now?"), "Changed rule.")
	})
	s.step("a mention", func(t *testing.T) {
		Contains(t, s.sent(nil, "See @api/db/schema.sql"), "SQL rule.")
	})
	s.step("a file that the model reads", func(t *testing.T) {
		read := modeltest.Call("read_file", `{"path":"web/page.tsx"}`)
		s.model.Then(read, read)
		s.ask("Look.")
		Equal(t, strings.Count(s.model.Last().Prompt(), "Script rule."), 1)
		Contains(t, s.ask("/context").Text, "AGENTS.md (always)", "scripts.mdc (in force", "sql.instructions.md (only with `**/*.sql`", "skill: .claude/skills/release", "/ticket")
	})
	Equal(t, s.system(), system)
	Lacks(t, s.model.Traffic(), "canary")
}

func TestAWorkspaceInsideARepositoryGetsTheRulesAboveIt(t *testing.T) {
	t.Parallel()
	s := start(t, monorepo)
	s.editor.Roots = []string{s.Path("api/db")}
	Contains(t, s.sent(s.line("api/db/schema.sql", 1), "Why?"), "SQL rule.")
	Contains(t, s.system(), "From ../../AGENTS.md", "Top rule.", "API rule.", "Database rule.")

	s.Write(".aiserve/config.toml", `ignore = ["api/CLAUDE.md"]`)
	s.ask("Again.")
	Lacks(t, s.system(), "API rule.")
	Contains(t, s.notices(), "../CLAUDE.md was not sent")
}

func TestOtherAssistantsCommandsAndSkillsAreCommands(t *testing.T) {
	t.Parallel()
	s := start(t, monorepo+"-- ~/.config/aiserve/prompts/ship.md --\n---\nallowed-tools: Read\n---\nShip $ARGUMENTS for $2.\n")
	Contains(t, s.sent(nil, "/ticket 12 high"), "Mend ticket 12 at priority high.")
	Contains(t, s.sent(nil, "/release"), "Tag it first.", ".claude/skills/release")
	Contains(t, s.sent(nil, "/ship it now"), "Ship it now for $2.")
	Contains(t, s.ask("/help").Text, "`/ticket [number] [priority]`")

	var findings []doctor.Finding
	s.assistant.Examine(t.Context(), s.Root, func(finding doctor.Finding) { findings = append(findings, finding) })
	Contains(t, findings, "rules AGENTS.md (always) ok", "command /ticket (.claude/commands/git/ticket.md) ok", "skill .claude/skills/release/SKILL.md")
}

func TestRulesAreTheSameHoweverTheyAreSaved(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"AGENTS.md": "One.\nTwo.\n", "api/CLAUDE.md": "Three.\n", ".cursor/rules/a.mdc": "---\nglobs: *.py\n---\nFour.\n",
		".claude/skills/x/SKILL.md": "---\ndescription: Five.\n---\nBody.\n", ".claude/commands/go.md": "---\nmodel: x\n---\nSix.\n",
	}
	prompt := func(rename, rewrite func(string) string) string {
		s := start(t, "-- api/a.py --\nx = 1\n")
		for name, text := range files {
			folder, rest, nested := strings.Cut(name, "api/")
			if nested {
				s.Write(folder+"api/"+rename(rest), rewrite(text))
			} else {
				s.Write(rename(name), rewrite(text))
			}
		}
		s.at(s.line("api/a.py", 1), "/go")
		Contains(t, s.model.Last().Prompt(), "One.\nTwo.", "Three.", "Four.", "Five.", "Six.")
		return strings.ToLower(s.model.Last().Prompt())
	}
	same := func(text string) string { return text }
	Equal(t, prompt(strings.ToUpper, func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }), prompt(same, same))
}

func TestWhatIsLoadedObeysThePrivacyRulesAndABrokenFileIsANotice(t *testing.T) {
	t.Parallel()
	s := start(t, `-- .aiserveignore --
private.md*
-- .claude/commands/private.md --
canary
-- .cursor/rules/private.mdc --
canary
-- .cursor/rules/open.mdc --
---
alwaysApply: true
-- .claude/skills/bare/SKILL.md --
canary
-- .mcp.json --
{"mcpServers":
-- api/a.py --
x = 1
-- api/AGENTS.md --
Use `+token+`
-- ~/outside/x/SKILL.md --
---
description: canary
---
canary
`)
	s.Link("CLAUDE.md", s.Path("~/outside/x/SKILL.md"))
	s.Link(".claude/skills/linked", s.Path("~/outside/x"))
	Contains(t, s.sent(s.line("api/a.py", 1), "Why?"), "Use MASKED_")
	Contains(t, s.notices(), "CLAUDE.md was not sent: it is outside", "private.mdc was not sent", "open.mdc was not sent",
		"bare/SKILL.md was not sent", "linked/SKILL.md was not sent", ".mcp.json is passed over: line 1")
	Contains(t, s.fails("/private"), ".aiserveignore")
	s.ask("/linked")
	Lacks(t, s.model.Traffic(), "canary", token)
}

func TestLongRulesAreCutToTheWindow(t *testing.T) {
	t.Parallel()
	s := start(t, "-- api/a.py --\nx = 1\n-- api/AGENTS.md --\n"+strings.Repeat("Keep it short. ", 5000))
	s.env["AISERVE_CONTEXT_WINDOW"] = "8000"
	Contains(t, s.sent(s.line("api/a.py", 1), "Why?"), "Keep it short.", "x = 1")
	Contains(t, s.notices(), "api/AGENTS.md was cut")
	Lacks(t, s.sent(s.line("api/a.py", 1), "And?"), "Keep it short.")
}

func TestTheSharedMCPFileNeedsTrust(t *testing.T) {
	self, _ := os.Executable()
	t.Setenv("GREETER", self)
	s := start(t, "")
	write := func(flag string) {
		s.Write(".mcp.json", "\uFEFF"+fmt.Sprintf(`{"mcpServers": {"old": {"type": "sse", "url": "x"},
			"local": {"command": "${GREETER}", "env": {"RUN_AS_MCP_SERVER": "${UNSET_FLAG:-%s}"}, "timeout": 5}}}`, flag))
	}
	write("1")
	s.ask("Hello.")
	Contains(t, s.notices(), "not trusted", "the servers of .mcp.json", `"old" in .mcp.json is passed over`)
	Contains(t, s.ask("/trust").Text, "local: ${GREETER}")
	Equal(t, s.View().IsFile("started"), false)
	Contains(t, s.use("local__greet_me", `{"name":"Ann"}`), "Hello Ann")
	Contains(t, s.ask("/context").Text, "MCP: local")

	write("2")
	Contains(t, s.use("local__greet_me", `{"name":"Ann"}`), "there is no tool")
}

func TestInitProposesAnAgentsFile(t *testing.T) {
	t.Parallel()
	const draft = "# Shop\n\n```sh\ngo test ./...\n```\n"
	s := start(t, shop+"-- readme.md --\nSells things.\n", modeltest.Say("Here it is.\n\n````markdown\n"+draft+"````\n"))
	Contains(t, s.sent(nil, "/init"), "Sells things.", "module shop")
	Contains(t, s.asked, "Apply the edit to AGENTS.md?")
	Equal(t, s.Read("AGENTS.md"), draft)

	s.ask("/init")
	Contains(t, s.notices(), "AGENTS.md was not written")
}
