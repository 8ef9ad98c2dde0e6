package answerdoc

import (
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestRemovalTakesOnlyWhatWasWrittenForTheTurn(t *testing.T) {
	const (
		first = "## Why?\n\nBecause.\n\n```go\nx := 1\n```\n\n*usage*"
		turn  = "## How?\n\nLike this, with a MASKED key.\n\n```go\ny := 2\n```\n\n*usage*"
		twin  = "## How?\n\nAnother way.\n\n*usage*"
		gap   = "\n\n"
	)
	changed := func(old, replacement string) string { return strings.Replace(turn, old, replacement, 1) }
	for name, c := range map[string]struct{ document, want string }{
		"the last turn":                {first + gap + turn, first},
		"the only turn":                {turn, ""},
		"a command after it":           {turn + gap + "## /info\n\n*usage*", "## /info\n\n*usage*"},
		"a turn that is not there":     {first, first},
		"notes around and inside":      {"Above." + gap + changed("```go", "## Mine\n\nInside.\n\n```go") + gap + "Below.", "Above.\n\n## Mine\n\nInside.\n\nBelow."},
		"a note inside a line":         {first + gap + changed("with a", "(really?) with a"), first + gap + "(really?)"},
		"a line split in two":          {first + gap + changed("with a MASKED", "with\na MASKED"), first},
		"a changed heading":            {first + gap + changed("How?", "Mine"), first + gap + "## Mine"},
		"a value that is masked later": {first + gap + changed("MASKED", "secret"), first},
		"after a turn with its title":  {twin + gap + turn, twin},
		"before a turn with its title": {turn + gap + twin, twin},
		"only a turn with its title":   {twin, twin},
		"the user's copy of one line":  {"y := 2" + gap + first, "y := 2" + gap + first},
	} {
		t.Run(name, func(t *testing.T) {
			removal := Removal{Turn: gap + turn, Kept: []string{first}, Mask: strings.NewReplacer("secret", "MASKED").Replace}
			if strings.Contains(c.document, twin) {
				removal.Kept = append(removal.Kept, twin)
			}
			const below = Footer + "y := 2"
			Equal(t, removal.Apply(c.document+below), c.want+below)
		})
	}
}
