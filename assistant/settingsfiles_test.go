package assistant_test

import (
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestAValueFromASettingsFileIsMaskedWithoutItsName(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, `-- .gitignore --
instance/
-- settings.json --
{"db": {"user": "app", "password": "Vel0city-mango-58"}}
-- deploy/settings.yaml --
database:
  password: Tr1cycle-papaya-17
-- instance/config.py --
DB_PASSWORD = "Sc00ter-guava-23"
-- app.xml --
<db><password>Tram&amp;lychee-41</password></db>
-- gone.ini --
[db]
password = Ferry-quince-66
-- later.txt --
password = "Barge-damson-72"
-- locales/pt.json --
{"password": "Palavra-chave", "secret": "Vertraulich"}
-- labels.json --
{"password": "Password"}
-- open.toml --
`)
	s.open("open.toml", `password = "Kayak-medlar-94"`)
	for _, line := range []string{
		`awk '/password/{print $3}' gone.ini; rm gone.ini`,
		`cut -d'"' -f10 settings.json`,
		`awk '/password/{print $2}' deploy/settings.yaml`,
		`cut -d'"' -f2 instance/config.py`,
		`sed 's/<[^>]*>//g; s/amp;//' app.xml`,
		`cut -d'"' -f2 open.toml`,
		`cp later.txt later.toml; cut -d'"' -f2 later.toml`,
	} {
		s.restart()
		s.ask("/run " + line)
		Contains(t, s.events, "MASKED_")
		Lacks(t, s.events, "mango", "papaya", "guava", "lychee", "quince", "damson", "medlar")
	}
	s.ask("/run echo Password Palavra-chave Vertraulich")
	Lacks(t, s.events, "MASKED_")
}
