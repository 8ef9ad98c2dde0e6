package assistant_test

import (
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// committed starts in a repository whose one commit holds the archive.
func committed(t *testing.T, archive string) *user {
	s := start(t, archive)
	s.Git("init", "-q", "-b", "main")
	s.Git("config", "user.name", "test")
	s.Git("config", "user.email", "test@example.com")
	s.Git("add", ".")
	s.Git("commit", "-qm", "Open the shop")
	return s
}

func TestAReviewHasWhatTheChangesUseAndTheirCallers(t *testing.T) {
	t.Parallel()
	s := committed(t, shop+"-- tax.go --\npackage shop\n\nfunc Rate() int { return 7 }\n\nfunc Other() int { return 8 }\n-- .env --\nA=canary\n")
	Contains(t, s.ask("/changes").Text, "no uncommitted changes")
	s.Replace("price.go", "9 / 10", "Rate() / 10")
	s.Write(".env", "A=canary-too\n")
	s.Write("new.py", "KEY = '"+token+"'\n")
	Contains(t, s.sent(nil, "/changes -- mind rounding"), "+\treturn it.Cents * Rate() / 10", "return 7", "sum += Discounted(it)", "+KEY = 'MASKED_", "mind rounding")
	Contains(t, s.slices(), "Rate (used by the changes", "Total (uses Discounted")
	Contains(t, s.notices(), "Left out of the diff", ".env")
	Lacks(t, s.model.Traffic(), "canary", ".env", token, "return 8")
}

func TestAReviewOfARangeSeesTheCodeOfThatRange(t *testing.T) {
	t.Parallel()
	s := committed(t, shop+"-- tax.go --\npackage shop\n\nfunc Rate() int { return 7 }\n")
	s.Git("switch", "-qc", "topic")
	s.Replace("price.go", "9 / 10", "Rate() / 10")
	s.Git("commit", "-qam", "Use the rate")
	s.Replace("price.go", "package shop\n", "package shop\n"+strings.Repeat("\n", 20))
	s.Replace("price.go", "Rate()", "later")
	for _, scope := range []string{"main..topic", "main...", "HEAD^!"} {
		s.step(scope, func(t *testing.T) {
			s.conversation = ""
			sent := s.sent(nil, "/changes "+scope)
			Contains(t, sent, "-\treturn it.Cents * 9", "return 7", "sum += Discounted(it)")
			Lacks(t, sent, "later")
		})
	}
	Contains(t, s.sent(nil, "What of @diff:main?"), "-\treturn it.Cents * 9", "+\treturn it.Cents * later")
	Contains(t, s.ask("/changes staged").Text, "no staged changes")
	for _, scope := range []string{"nowhere", "--output=made", "HEAD:price.go", "main..HEAD^{tree}"} {
		s.step(scope, func(t *testing.T) {
			Contains(t, s.fails("/changes "+scope), "git knows no commit")
		})
	}
}

func TestAReviewShowsWhoStillCallsWhatWasRemoved(t *testing.T) {
	t.Parallel()
	s := committed(t, shop)
	s.Replace("price.go", "func Discounted", "func Cheaper")
	Contains(t, s.sent(nil, "/changes"), "sum += Discounted(it)")
	Contains(t, s.slices(), "names the removed Discounted")
}

func TestADiffHidesRenamedSecretsAndTheMiddleOfAKey(t *testing.T) {
	t.Parallel()
	var lines []string
	for i := range 12 {
		lines = append(lines, fmt.Sprintf("MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8c%02d", i))
	}
	s := committed(t, "-- .env --\nA=canary\n-- key.txt --\n-----BEGIN PRIVATE KEY-----\n"+strings.Join(lines, "\n")+"\n-----END PRIVATE KEY-----\n")
	s.Replace("key.txt", lines[6]+"\n", "")
	s.Write("logo.png", "\x00\x01")
	s.Write("package-lock.json", strings.Repeat("\"locked\": 1,\n", 500))
	s.Git("mv", ".env", "settings.txt")
	s.Git("add", ".")
	Contains(t, s.sent(nil, "/changes staged"), "b/key.txt", "binary file", "it is generated")
	Lacks(t, s.model.Traffic(), "canary", "MIIEvQ", "locked")
}

func TestALargeDiffIsReviewedWholeInPartsOrRefused(t *testing.T) {
	t.Parallel()
	s := committed(t, shop)
	s.step("in parts, or refused", func(t *testing.T) {
		s.env["AISERVE_CONTEXT_TOKENS"] = "1000"
		var text strings.Builder
		for i := range 200 {
			fmt.Fprintf(&text, "this is line <%d>\n", i)
		}
		s.Write("long.txt", text.String())
		s.Replace("price.go", "tenth", "tithe")
		Contains(t, s.ask("/changes").Text, "## Part 2 of ")
		sent := ""
		for _, request := range s.model.Requests() {
			sent += request.Prompt()
		}
		for line := range strings.Lines(text.String() + "// Discounted takes a tithe off.\n") {
			Equal(t, strings.Count(sent, "+"+line), 1)
		}
		s.Write("long.txt", strings.Repeat(text.String(), 10))
		Contains(t, s.fails("/changes"), "8 at most")
	})

	s.step("a commit message gets the start", func(t *testing.T) {
		s.Git("add", ".")
		Contains(t, s.sent(nil, "/commit"), "+this is line <0>", "[…]", "+// Discounted takes a tithe off.")
		Contains(t, s.notices(), "only the start of the changes to long.txt.")
	})
}

func TestCommitNeedsApprovalInEveryMode(t *testing.T) {
	t.Parallel()
	s := committed(t, shop)
	count := func() string { return strings.TrimSpace(s.Git("rev-list", "--count", "HEAD")) }
	Contains(t, s.fails("/commit"), "nothing is staged")
	s.Replace("price.go", "tenth", "tithe")
	s.Write(".env", "A=canary\n")
	s.Write("key.py", "KEY = '"+token+"'\n")
	s.Git("add", ".")
	s.Replace("cart.go", "adds up", "is unstaged")
	s.ask("/mode accept-edits")

	s.step("a refusal commits nothing", func(t *testing.T) {
		s.choices = []string{""}
		Contains(t, s.fails("/commit for the bishop"), "approval was refused")
		Contains(t, s.asked, "AND ALSO .env", "ADDING A SECRET to key.py", "[Commit Refuse]")
		Contains(t, s.model.Last().Question(), "+// Discounted takes a tithe", "Open the shop", "for the bishop")
		Lacks(t, s.model.Traffic(), "canary", token, "is unstaged")
	})

	s.step("a cut message or a changed index commits nothing", func(t *testing.T) {
		s.model.Then(func(w *modeltest.Writer) { w.Text("Take a"); w.Finish("length") })
		Contains(t, s.fails("/commit"), "incomplete")
		s.beforeApproval = func() { s.Git("rm", "-q", "--cached", ".env") }
		Contains(t, s.fails("/commit"), "has changed since")
		Equal(t, count(), "1")
	})

	s.step("hooks run, and the message is kept as it is", func(t *testing.T) {
		s.beforeApproval = nil
		s.install(".git/hooks/pre-commit", "#!/bin/sh\necho not today; exit 1\n")
		Contains(t, s.fails("/commit"), "not today")
		s.install(".git/hooks/pre-commit", "#!/bin/sh\n")
		s.model.Then(modeltest.Code("text", "Take a tithe\n\n#7 wants $(it)."))
		s.ask("/commit")
		Equal(t, []string{count(), s.Git("log", "-1", "--format=%B")}, []string{"2", "Take a tithe\n\n#7 wants $(it).\n\n"})
		Equal(t, s.Git("diff", "--name-only"), "cart.go\n")
	})
}
