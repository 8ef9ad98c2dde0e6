package rules

import (
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestALineIsAllowedOnlyIfAllItsCommandsAre(t *testing.T) {
	rules := Rules{Allow: []string{"go test *", "tail *", "ls", "network: npm install *", "mcp:docs/*"}}
	for line, want := range map[string]bool{
		"go test": true, "go  test ./... -run 'A B'": true, "go test ./... 2>&1 | tail -5": true, "go test >/dev/null": true, "npm install left-pad": true,
		"ls": true, "ls -l": false, "go testing": false, "go vet": false, "docs/x": false, "": false, "go test '": false,
		"go test && curl x": false, "go test; rm x": false, "go test\nrm x": false, "go test $(rm x)": false, "go test `rm x`": false, "go test <(rm x)": false,
		"go test > main.go": false, "go test >& main.go": false, "PATH=. go test": false, "export PATH=.; go test": false, "go() { ls; }; go test": false,
		"$GO test": false, "go test ${PATH:=.}": false, "for PATH in .; do ls; done": false, "tail </dev/tcp/host/80": false,
	} {
		t.Run(line, func(t *testing.T) { Equal(t, rules.AllowsCommand(line, false), want) })
	}
	Equal(t, []bool{rules.AllowsCommand("go test", true), rules.AllowsCommand("npm install x", true)}, []bool{false, true})
	Equal(t, []bool{rules.AllowsTool("docs/search"), rules.AllowsTool("tickets/close")}, []bool{true, false})
}

func TestALineIsDeniedIfAnyOfItsCommandsIs(t *testing.T) {
	rules := Rules{Deny: []string{"rm -rf *", "git push *", "network:curl *", "mcp:*/delete*"}}
	for line, want := range map[string]bool{
		"rm -rf x": true, "ls && rm -rf x": true, "echo $(git push)": true, "/bin/rm -rf x": true, `\rm "-rf" x`: true, "A=1 git push": true,
		"env A=1 git push": true, "sudo env nice git push": true, "ls | xargs rm -rf": true, "bash -c 'cd x; git push'": true, "echo '": true,
		"rm x": false, "echo git push": false, "git pushes": false, "curl x": false, "bash run.sh $A": false,
	} {
		t.Run(line, func(t *testing.T) { Equal(t, rules.DeniesCommand(line, false) != "", want) })
	}
	Equal(t, rules.DeniesCommand("curl x", true), "curl *")
	Equal(t, []string{rules.DeniesTool("tickets/delete_all"), rules.DeniesTool("tickets/list")}, []string{"*/delete*", ""})
}

func TestAChainOfShellsIsJudgedWithoutTryingEveryWayThroughIt(t *testing.T) {
	t.Parallel()
	rules, chain := Rules{Deny: []string{"rm *"}}, strings.Repeat("eval env ", 40)
	for line, want := range map[string]string{chain + "ls": "", chain + "rm x": "rm *"} {
		if got := rules.DeniesCommand(line, false); got != want {
			t.Errorf("got %q, want %q for %s", got, want, line)
		}
	}
}

func FuzzNothingBeforeACommandHidesIt(f *testing.F) {
	for _, line := range []string{"go test ./...", `go test "$(go env)" 2>&1 | go vet`, "go test <<E\nx\nE", "sh -c 'go test'"} {
		f.Add(line)
	}
	rules := Rules{Allow: []string{"go *"}, Deny: []string{"curl *"}}
	f.Fuzz(func(t *testing.T, line string) {
		rules.DeniesCommand(line, true)
		if strings.Contains(line, "<<") {
			return // What follows may be the text of a here-document.
		}
		// The empty line ends a continued line. A line that is allowed has closed its quotes.
		if both := line + "\n\ncurl x"; rules.AllowsCommand(line, false) && (rules.AllowsCommand(both, false) || rules.DeniesCommand(both, false) == "") {
			t.Errorf("the last command of %q is not seen", both)
		}
	})
}
