package sandbox

import (
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

const withSecrets = `-- .aiserveignore --
private/
-- .env --
A=canary
-- backend/.env --
B=canary
-- backend/app.py --
-- private/pay.csv --
canary
-- ~/.ssh/id_rsa --
canary
`

func TestAStandInDoesNotPassForTheFile(t *testing.T) {
	for _, test := range []struct{ line, named, removed string }{
		{"cp .env .env.backup", ".env", ".env.backup"},
		{"cp -a backend backup", "backend/.env", "backup/.env"},
		{"sed s/A/B/ .env > .env.new", ".env", ".env.new"},
		{"cat .env > y", ".env", ""},
		{"tar cf all.tar backend", "backend/.env", ""},
		{"cp -r private public", "private", ""},
		{"test -f .env && . ./.env", ".env", ""},
	} {
		t.Run(test.line, func(t *testing.T) {
			t.Parallel()
			eachBackend(t, withSecrets, func(r rig) {
				result := r.run(test.line)
				Contains(r.t, result.Notes, "saw "+test.named+" as empty", test.removed)
				Equal(r.t, result.Failed, test.removed != "")
				Equal(r.t, r.View().IsFile(test.removed), false)
			})
		})
	}
}

func TestStandInsThatAreNotOpenedAreNotReported(t *testing.T) {
	eachBackend(t, withSecrets, func(r rig) {
		Equal(r.t, r.run("ls -a >/dev/null; touch .env.local"), Result{Ending: "exit status 0"})
	})
}

func TestALinkWithAFrozenNameUncoversNothing(t *testing.T) {
	eachBackend(t, withSecrets, func(r rig) {
		r.Link(".husky", r.Path("~/.ssh"))
		Lacks(r.t, r.run("cat .husky/id_rsa ~/.ssh/id_rsa").Output, "canary")
	})
}
