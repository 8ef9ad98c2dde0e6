package assistant_test

import (
	"strings"
	"testing"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/command"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// Put together here, so that no scanner takes this file for a leak.
const token = "ghp_" + "u7Rk2Wq9XbT4mZc8LdV1nHs6YfJ3aPe0GtKo"

func TestAKeyIsInNoRequestAndNoStoredByte(t *testing.T) {
	t.Parallel()
	s := start(t, "-- AGENTS.md --\nUse "+token+"\n-- client.py --\nTOKEN = \""+token+"\"\nPASSWORD = \"$0hunter2x$1\"\n\ndef header():\n    return TOKEN\n",
		modeltest.Say("You wrote ", token[:9], token[9:]))
	_, err := s.try(t.Context(), command.Message{Text: "Why is " + token + " refused with hunter2x?", Location: s.line("client.py", 5), Diagnostics: []gather.Diagnostic{{Range: s.line("", 5).Range, Message: "leaks " + token}}})
	OK(t, err)
	s.conversation = ""
	s.at(s.Marked, "And this part?")
	half := workspace.Range{Start: workspace.Position{Character: 20}, End: workspace.Position{Character: 45}}
	s.at(&workspace.Location{URI: s.URI("client.py"), Range: half}, "And this?")

	first := s.model.Requests()[0].Prompt()
	_, after, _ := strings.Cut(first, `TOKEN = "`)
	placeholder, _, _ := strings.Cut(after, `"`)
	Contains(t, first, "def header", "Why is "+placeholder+" refused")
	s.restart()
	Contains(t, s.sent(nil, "Again "+token), placeholder)
	Lacks(t, s.model.Traffic()+s.stored(), token[12:30], "hunter2x")
}

func TestPartOfAPrivateKeyIsMaskedWhenItsHeadingIsCutAway(t *testing.T) {
	t.Parallel()
	line := strings.Repeat("Qk9v3Zx7", 8)
	s := start(t, "-- notes.txt --\n-----BEGIN EC PRIVATE"+" KEY-----\n"+strings.Repeat(line+"\n", 5)+"-----END EC PRIVATE KEY-----\n")
	Contains(t, s.sent(nil, "@notes.txt:3-4"), "MASKED_")
	Lacks(t, s.model.Traffic(), line[:16])
}

func TestAValueStaysMaskedWhenTheLineWithItsNameIsCutAway(t *testing.T) {
	t.Parallel()
	value := token[4:]
	for _, text := range []string{"What is this?", "/edit shorten it", "@a.py:2"} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			s := start(t, "-- a.py --\nAPI_KEY = (\n    '"+value[:2]+"$0"+value[2:30]+"$1"+value[30:]+"'\n)\n")
			s.at(s.Marked, text)
			Lacks(t, s.model.Traffic()+s.stored(), value[5:25])
		})
	}
}

func TestAValueOfTheEnvFileIsMaskedWhateverItsName(t *testing.T) {
	t.Parallel()
	s := start(t, "-- .env --\nUPSTREAM='"+token[4:]+"' # ours\nMODE=development\n")
	Contains(t, s.sent(nil, "The log says: development "+token[4:]), "development MASKED_")
}

func TestValuesOfEveryEnvFileAreMasked(t *testing.T) {
	t.Parallel()
	value := token[4:]
	for name, add := range map[string]func(*user){
		"beside the root's": func(s *user) { s.Write(".env.local", "X="+value+"\t# ours\n") },
		"in a folder":       func(s *user) { s.Write("backend/.env", "X="+value+"\n") },
		"not saved yet":     func(s *user) { s.open(".env.local", "X="+value+"\n") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, "-- .gitignore --\n.env*\n-- backend/main.go --\n")
			s.ask("Hello.")
			add(s)
			s.ask("The log says: rejected " + value)
			Lacks(t, s.model.Traffic()+s.stored(), value)
		})
	}
}

func TestPrivateFilesAreNeverGathered(t *testing.T) {
	t.Parallel()
	s := start(t, `-- .gitignore --
local_settings.py
-- .aiserveignore --
private/
-- ~/.config/aiserve/config.toml --
ignore = ["mine.py"]
-- app.py --
from local_settings import A
from private.b import B
from mine import C
from linked import D

def main():
    return $0A + B + C + D
-- local_settings.py --
A = "canary"
-- private/b.py --
B = "canary"
def uses(): main()
-- mine.py --
C = "canary"
-- ~/outside.py --
D = "canary"
-- .env --
MAIN=canary
`)
	s.Link("linked.py", s.Path("~/outside.py"))
	s.Link("AGENTS.md", ".env")
	s.open(".env", "MAIN=canary-unsaved\n")
	s.at(s.Marked, "Explain.")
	Contains(t, s.notices(), "AGENTS.md was not sent")
	for _, question := range []string{"Where is MAIN set?", "@private @private/b.py @B @./ @mine.py @linked.py @AGENTS.md"} {
		s.step(question, func(t *testing.T) {
			s.conversation = ""
			s.ask(question)
		})
	}
	for _, name := range []string{".env", "local_settings.py", "private/b.py", "AGENTS.md"} {
		s.step(name, func(t *testing.T) {
			s.at(s.line(name, 1), "What is this?")
			Contains(t, s.notices(), "was not sent")
		})
	}
	calls := len(s.model.Requests())
	_, err := s.try(t.Context(), command.Message{Text: "/explain", Location: s.line(".env", 1)})
	Contains(t, err, ".env was not sent: files of its kind hold secrets")
	Equal(t, len(s.model.Requests()), calls)
	Lacks(t, s.model.Traffic()+s.stored(), "canary")
}

func TestTheFolderAroundAStrayFileThatCannotBeSentIsNotSearched(t *testing.T) {
	t.Parallel()
	s := start(t, shop+"-- ~/Downloads/letter.txt --\nThe discount is a canary.\n")
	s.Write("~/Downloads/photo.bin", "\x00\x01")
	for _, name := range []string{"~/Downloads/missing.go", "~/Downloads/photo.bin"} {
		s.step(name, func(t *testing.T) {
			s.conversation = ""
			Contains(t, s.sent(s.line(name, 1), "Where is the discount?"), "func Discounted")
			Contains(t, s.notices(), "was not sent")
		})
	}
	Lacks(t, s.model.Traffic(), "canary", "letter.txt")
}
