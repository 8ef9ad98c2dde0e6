package tool

import (
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestAMoveQuotesTheLinesThatNameTheOldPath(t *testing.T) {
	t.Parallel()
	w := Make(t, goModule+`-- errors/a.go --
package errors
-- errors/codes/a.go --
package codes
-- main.go --
package main

import (
	"errors"

	"shop/errors/codes"
	own "shop/errors"
)
-- math.js --
export const add = 1
-- main.js --
import {
  add,
} from './math.js'
`)
	plan, err := prepare(t, w.View(), "move", `{"from":"errors","to":"faults"}`)
	OK(t, err)
	Contains(t, plan.Result, `main.go:6: "shop/errors/codes"`, `main.go:7: own "shop/errors"`)
	Lacks(t, plan.Result, "main.go:4")
	plan, err = prepare(t, w.View(), "move", `{"from":"math.js","to":"lib/math.js"}`)
	OK(t, err)
	Contains(t, plan.Result, "main.js:3: } from './math.js'")
}
