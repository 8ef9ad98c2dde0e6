package tool

import (
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestARenameNamesTheGoExamplesThatMustFollow(t *testing.T) {
	t.Parallel()
	w := Make(t, goModule+`-- a.go --
package shop

type Cart struct{}

func (Cart) Total() {}
-- a_test.go --
package shop

func ExampleCart_Total()       {}
func ExampleCart_Total_empty() {}
func ExampleCart_Totals()      {}
`)
	plan, err := prepare(t, w.View(), "rename", `{"symbol":"Cart.Total","to":"Sum"}`)
	OK(t, err)
	Contains(t, plan.Result, "ExampleCart_Total in a_test.go", "ExampleCart_Total_empty")
	Lacks(t, plan.Result, "ExampleCart_Totals")
}
