// Package toolchain tells from a project's manifests how its code is run and tested. It starts no
// program, and quotes no text of the project's, so it is quick and needs no trust.
package toolchain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"aiserve/assistant/workspace"
)

// Toolchain is what the manifests at a root show.
type Toolchain struct {
	Python string   // the command that starts the project's interpreter
	Tests  []string // a command for each kind of manifest
}

// Detect reads the manifests at a view's root.
func Detect(view *workspace.View) Toolchain {
	p := project{view}
	python := p.python()
	tests := []string{
		p.choose(option{"go.mod", "go test ./..."}),
		p.choose(option{"Cargo.toml", "cargo test"}),
		p.nodeTests(),
		p.pythonTests(python),
		p.wrapped("pom.xml", "mvnw", "mvn"),
		cmp.Or(p.wrapped("build.gradle", "gradlew", "gradle"), p.wrapped("build.gradle.kts", "gradlew", "gradle")),
		p.choose(option{"Package.swift", "swift test"}),
		p.choose(option{"mix.exs", "mix test"}),
		p.choose(option{".rspec", "bundle exec rspec"}),
		when(gjson.Get(p.text("composer.json"), "scripts.test").Exists(), "composer test"),
		when(strings.Contains("\n"+p.text("Makefile"), "\ntest:"), "make test"),
	}
	return Toolchain{Python: python, Tests: slices.DeleteFunc(tests, func(command string) bool { return command == "" })}
}

type project struct{ view *workspace.View }

// option is a command that a file's presence points to.
type option struct{ file, command string }

// choose returns the command of the first option whose file exists, or "".
func (p project) choose(options ...option) string {
	for _, each := range options {
		if p.view.IsFile(each.file) && !p.view.Confidential(each.file, false) {
			return each.command
		}
	}
	return ""
}

func (p project) text(name string) string {
	text, _ := p.view.Read(name) // A file that is missing or withheld shows nothing.
	return text
}

func when(condition bool, command string) string {
	if condition {
		return command
	}
	return ""
}

// wrapped prefers the script that a project ships to the tool on the PATH.
func (p project) wrapped(manifest, wrapper, tool string) string {
	if p.choose(option{manifest, tool}) == "" {
		return ""
	}
	return cmp.Or(p.choose(option{wrapper, "./" + wrapper}), tool) + " test"
}

func (p project) nodeTests() string {
	manifest := p.text("package.json")
	if script := gjson.Get(manifest, "scripts.test").Str; script == "" || strings.Contains(script, "no test specified") {
		return ""
	}
	manager, _, _ := strings.Cut(gjson.Get(manifest, "packageManager").Str, "@")
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager) {
		manager = p.choose(option{"pnpm-lock.yaml", "pnpm"}, option{"yarn.lock", "yarn"}, option{"bun.lock", "bun"}, option{"bun.lockb", "bun"})
	}
	return cmp.Or(manager, "npm") + " run test"
}

// python prefers a virtual environment to its manager, which may want the network.
func (p project) python() string {
	var options []option
	for _, folder := range []string{".venv", "venv"} {
		options = append(options, option{folder + "/bin/python", folder + "/bin/python"}, option{folder + "/Scripts/python.exe", folder + `\Scripts\python.exe`})
	}
	return p.choose(append(options,
		option{"uv.lock", "uv run python"}, option{"poetry.lock", "poetry run python"}, option{"pdm.lock", "pdm run python"}, option{"Pipfile", "pipenv run python"})...)
}

func (p project) pythonTests(python string) string {
	python = cmp.Or(python, "python3")
	usesPytest := slices.ContainsFunc([]string{"pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"}, func(name string) bool {
		return strings.Contains(p.text(name), "pytest")
	})
	pytest := python + " -m pytest"
	return cmp.Or(when(usesPytest, pytest), p.choose(option{"pytest.ini", pytest}, option{"conftest.py", pytest}, option{"manage.py", python + " manage.py test"},
		option{"runtests.py", python + " runtests.py"}, option{"tests/runtests.py", python + " tests/runtests.py"}))
}
