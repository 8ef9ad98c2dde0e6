//go:build unix

package sandbox

import (
	"fmt"
	"os"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

// This checks what the profile says. Only macOS can check what it does.
func TestSeatbeltProfile(t *testing.T) {
	w := Make(t, "-- backend/.env --\nA=1\n")
	w.Git("init", "-q")
	w.Git("add", "-A")
	policy, err := PolicyFor(w.View(), w.Home, os.Getenv)
	OK(t, err)
	j, err := newInvocation(Command{Line: "true", Policy: policy})
	OK(t, err)
	defer j.close()
	process, err := seatbelt.command(t.Context(), j)
	OK(t, err)

	var text string
	var parameters []string
	for _, argument := range process.Args {
		if parameter, found := strings.CutPrefix(argument, "-D"); found {
			name, path, _ := strings.Cut(parameter, "=")
			parameters = append(parameters, fmt.Sprintf("(param %q)", name), path)
		} else {
			text += argument
		}
	}
	Contains(t, strings.NewReplacer(parameters...).Replace(text),
		"(deny file-read-data file-write* (subpath "+w.Path("backend/.env")+"))",
		"(deny file-write-unlink (literal "+w.Path("backend")+"))",
		"(deny file-read-data (subpath "+w.Path(".git/objects")+"))",
		"(allow file-write-create (literal "+w.Path("~/.m2")+"))")
}
