package locate_test

import (
	"strings"
	"testing"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/locate"
	. "aiserve/assistant/workspace/workspacetest"
)

var project = `-- issue/list.py --
def run(limit):
    return fetch("issues", limit)
-- release/list.py --
def run(limit):
    return fetch("releases", limit)
-- net.py --
def open_socket(web):
    return dial(web)

def upgrade(request):
    return WebSocket(request)

def load_config(path):
    return read(path)

def flags(parser):
    parser.add("--dry-run")

def dry(run):
    return run
-- long.py --
def serve(request):
` + strings.Repeat("    request = step(request)\n", 40) + `
    expire_cookie(request)
` + strings.Repeat("    request = step(request)\n", 40) + `-- stock.py --
def count():
    return "库存数量"

def sizes():
    return "Größe Übersicht"
-- tests/test_net.py --
def test_upgrade(request):
    assert upgrade(request) is WebSocket
`

func find(t *testing.T, question string) locate.Result {
	var files index.Index
	t.Cleanup(files.Close)
	snapshot := files.Peek(t.Context(), Make(t, project).View())
	snapshot.CatchUp()
	return locate.Find(snapshot, locate.ParseQuestion(question))
}

func TestTheBestPassage(t *testing.T) {
	for name, c := range map[string]struct{ question, want string }{
		"a path chooses among twins":      {"Raise the limit of release list", `"releases"`},
		"a path alone":                    {"Tidy the stock", "def "},
		"one word spans a name's parts":   {"Fix the websocket", "return WebSocket("},
		"a name abbreviates a word":       {"Where is the path of the configuration?", "def load_config"},
		"a flag is matched as written":    {"Document --dry-run in the parser", `"--dry-run"`},
		"deep inside a long function":     {"A request's cookies expire too early", "expire_cookie"},
		"code comes before its test":      {"Upgrade a request", "def upgrade"},
		"unless the test is asked for":    {"Which test covers the upgrade?", "def test_upgrade"},
		"a script with no spaces":         {"库存在哪里？", "def count"},
		"letters outside ASCII, any case": {"Größe übersicht", "def sizes"},
	} {
		t.Run(name, func(t *testing.T) {
			passages := find(t, c.question).Passages
			if len(passages) == 0 {
				t.Fatal("nothing was found")
			}
			best := passages[0]
			Contains(t, best.Text(), c.want)
			Equal(t, best.Lines.Count() < 20, true)
		})
	}
}

func TestNamedDeclarations(t *testing.T) {
	named := find(t, "What does open_socket return?").Named
	Equal(t, len(named), 1)
	Equal(t, named[0].Symbol.Name, "open_socket")
	Equal(t, named[0].AsCode, true)
}

func FuzzAnyQuestion(f *testing.F) {
	f.Add("`a` \"é\" --x-y \xff\xc3 库 HTTPServer " + strings.Repeat("ab cd ef gh ij kl mn op qr st uv wx yz ab ef ij mn ", 9))
	f.Fuzz(func(t *testing.T, question string) { find(t, question) })
}
