package workspacetest

import "testing"

// Step runs one part of a scenario as a named subtest of *current, which is the subtest meanwhile.
// Later steps build on it, so a failure ends the scenario, and a step that -run leaves out still runs.
func (w *Workspace) Step(current **testing.T, name string, run func(t *testing.T)) {
	parent, own, selected := *current, w.t, false
	parent.Helper()
	passed := parent.Run(name, func(t *testing.T) {
		selected, *current, w.t = true, t, t
		defer func() { *current, w.t = parent, own }()
		run(t)
	})
	if !passed {
		parent.FailNow()
	}
	if !selected {
		run(parent)
	}
}
