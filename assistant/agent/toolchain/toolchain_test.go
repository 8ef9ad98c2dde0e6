package toolchain_test

import (
	"fmt"
	"testing"

	"aiserve/assistant/agent/toolchain"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestManifestsShowTheInterpreterAndTheTests(t *testing.T) {
	for archive, want := range map[string]string{
		"-- a.py --\n": "{ []}",
		"-- go.mod --\n-- Makefile --\ntest: build\n":                                             "{ [go test ./... make test]}",
		"-- .gitignore --\n.venv\n-- .venv/bin/python --\n-- pyproject.toml --\n[tool.pytest]\n":  "{.venv/bin/python [.venv/bin/python -m pytest]}",
		"-- uv.lock --\n-- manage.py --\n":                                                        "{uv run python [uv run python manage.py test]}",
		"-- package.json --\n\uFEFF{\"scripts\": {\"test\": \"vitest\"}}\n-- pnpm-lock.yaml --\n": "{ [pnpm run test]}",
		"-- package.json --\n{\"scripts\": {\"test\": \"x\"}, \"packageManager\": \"other@1\"}\n": "{ [npm run test]}",
		"-- package.json --\n{\"scripts\": \n":                                                    "{ []}",
		"-- tests/runtests.py --\n":                                                               "{ [python3 tests/runtests.py]}",
		"-- pom.xml --\n-- mvnw --\n":                                                             "{ [./mvnw test]}",
		"-- Cargo.toml --\n-- .aiserveignore --\nCargo.toml\n":                                    "{ []}",
	} {
		Equal(t, fmt.Sprint(toolchain.Detect(Make(t, archive).View())), want)
	}
}
