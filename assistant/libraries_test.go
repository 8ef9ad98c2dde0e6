package assistant_test

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

// In these fixtures, "wanted" marks the declarations that must be sent, and "canary" those that must not.

const goLibrary = `-- go.mod --
module shop

require (
	example.com/Ferry v1.2.0
	example.com/dock v1.0.0 // indirect
)
-- main.go --
package main

import (
	"strings"

	"example.com/Ferry/boat"
)

func main() { $0boat.New().Pier().Moor(strings.ToUpper("a")) }
-- ~/go/pkg/mod/example.com/!ferry@v1.2.0/boat/boat.go --
package boat

import "example.com/dock"

type Boat struct{}

func New() *Boat { return nil }

func (*Boat) Pier() dock.Pier { return dock.Pier{} }

func (*Boat) Sink(knots int) {}
-- ~/go/pkg/mod/example.com/!ferry@v1.3.0/boat/boat.go --
package boat

func New(canary int) {}
-- ~/go/pkg/mod/example.com/dock@v1.0.0/pier.go --
package dock

type Pier struct{}
-- ~/go/pkg/mod/example.com/dock@v1.0.0/moor.go --
package dock

func (Pier) Moor(wanted string) {}
-- ~/goroot/src/runtime/runtime.go --
package runtime
-- ~/goroot/src/strings/strings.go --
package strings

func ToUpper(canary string) string { return "" }
`

const pythonUser = `-- .gitignore --
.venv
-- app.py --
from ferry import Boat

def go():
    $0Boat().sail()
`

const nodeUser = `-- .gitignore --
node_modules
-- app.ts --
import { open } from 'ferry'

function go() { $0open().sail() }
`

const ferryTypes = "export declare function open(): Boat\nexport interface Boat { sail(wanted: number): void }\n"

// pythonEnvironment is an archive of an environment in which ferry is installed.
func pythonEnvironment(dir string) string {
	return strings.ReplaceAll(`-- ENV/pyvenv.cfg --
-- ENV/lib/python3.12/site-packages/ferry/__init__.py --
from .boats import Boat
-- ENV/lib/python3.12/site-packages/ferry/boats.py --
class Boat:
    def sail(self, wanted): ...
`, "ENV", dir)
}

const javaUser = `-- src/App.java --
import com.example.ferry.Boat;

class App {
    void go(Boat boat) { $0boat.pier().moor(1); }
}
`

func writeFerryJar(s *user, name string) {
	var jar strings.Builder
	writer := zip.NewWriter(&jar)
	for class, body := range map[string]string{"Boat": "public Pier pier() { return null; }", "Pier": "public void moor(int wanted) {}"} {
		file, err := writer.Create("com/example/ferry/" + class + ".java")
		OK(s.t, err)
		_, err = fmt.Fprintf(file, "package com.example.ferry;\n\npublic class %s {\n    %s\n}\n", class, body)
		OK(s.t, err)
	}
	OK(s.t, writer.Close())
	s.Write(name, jar.String())
}

func writeArchive(s *user, archive string) {
	for _, file := range strings.Split(archive, "-- ")[1:] {
		name, text, _ := strings.Cut(file, " --\n")
		s.Write(name, text)
	}
}

func TestTheInstalledVersionOfALibraryIsSent(t *testing.T) {
	for name, c := range map[string]struct {
		archive string
		prepare func(*user)
	}{
		"Go's module cache": {goLibrary, func(s *user) { s.env["GOROOT"] = s.Path("~/goroot") }},
		"a Go module that is replaced by another": {archive: `-- go.mod --
module shop
require example.com/a v1.0.0
replace example.com/a => example.com/fork v1.1.0
-- main.go --
package main
import "example.com/a"
func main() { $0a.Do() }
-- ~/go/pkg/mod/example.com/a@v1.0.0/a.go --
package a
func Do(canary int) {}
-- ~/go/pkg/mod/example.com/fork@v1.1.0/a.go --
package a
func Do(wanted int) {}
`},
		"the newest version in a go.work": {archive: `-- go.work --
use ./x
use ./y
-- x/go.mod --
module x
require example.com/a v1.0.0
-- y/go.mod --
module y
require example.com/a v1.1.0
-- x/main.go --
package main
import "example.com/a"
func main() { $0a.Do() }
-- ~/go/pkg/mod/example.com/a@v1.0.0/a.go --
package a
func Do(canary int) {}
-- ~/go/pkg/mod/example.com/a@v1.1.0/a.go --
package a
func Do(wanted int) {}
`},
		"a vendor folder that git ignores": {archive: `-- .gitignore --
vendor
-- go.mod --
module shop
-- main.go --
package main
import "example.com/a"
func main() { $0a.Do() }
-- vendor/modules.txt --
-- vendor/example.com/a/a.go --
package a
func Do(wanted int) {}
`},
		"an environment in the workspace": {archive: pythonUser + pythonEnvironment(".venv")},
		"an activated environment":        {pythonUser + pythonEnvironment("~/envs/shop"), func(s *user) { s.env["VIRTUAL_ENV"] = s.Path("~/envs/shop") }},
		"Poetry's environment": {pythonUser + "-- poetry.lock --\n", func(s *user) {
			digest := sha256.Sum256([]byte(s.Root))
			writeArchive(s, pythonEnvironment("~/.cache/pypoetry/virtualenvs/shop-"+base64.URLEncoding.EncodeToString(digest[:])[:8]+"-py3.12"))
		}},
		"a package of stubs": {archive: pythonUser + `-- .venv/pyvenv.cfg --
-- .venv/lib/python3.12/site-packages/ferry/__init__.py --
class Boat:
    def sail(self, canary): ...
-- .venv/lib/python3.12/site-packages/ferry-stubs/__init__.pyi --
class Boat:
    def sail(self, wanted: int) -> None: ...
`},
		"a package's exports": {archive: nodeUser + `-- node_modules/ferry/package.json --
{"exports": {".": {"import": {"types": "./esm/main.d.mts"}}}, "main": "old.js"}
-- node_modules/ferry/old.js --
exports.open = function (canary) {}
-- node_modules/ferry/esm/main.d.mts --
` + ferryTypes},
		"@types, with export =": {archive: nodeUser + `-- node_modules/ferry/index.js --
exports.open = function (canary) {}
-- node_modules/@types/ferry/index.d.ts --
export = Ferry;
declare namespace Ferry {
    function open(): Boat;
    interface Boat { sail(wanted: number): void }
}
`},
		"pnpm's links": {nodeUser + `-- node_modules/.pnpm/ferry@1/node_modules/ferry/index.d.ts --
export * from 'hull'
-- node_modules/.pnpm/hull@2/node_modules/hull/index.d.ts --
` + ferryTypes, func(s *user) {
			s.Link("node_modules/ferry", ".pnpm/ferry@1/node_modules/ferry")
			s.Link("node_modules/.pnpm/ferry@1/node_modules/hull", "../../hull@2/node_modules/hull")
		}},
		"node_modules above the root": {nodeUser + "-- ../web/package.json --\n{}\n-- ../web/node_modules/ferry/index.d.ts --\n" + ferryTypes, func(s *user) {
			s.Write("../web/app/app.ts", s.Read("app.ts"))
			s.Root = s.Path("../web/app")
			s.editor, s.Marked.URI = s.Editor(), s.URI("app.ts")
		}},
		"Node's globals": {archive: `-- app.ts --
function go() { $0process.exit(1) }
-- node_modules/@types/node/globals.d.ts --
declare var process: NodeJS.Process;
declare namespace NodeJS {}
-- node_modules/@types/node/process.d.ts --
declare module "node:process" {
    global {
        namespace NodeJS {
            interface Process {
                exit(wanted: number): never;
            }
        }
    }
    export = process;
}
declare module "process" {
    import process = require("node:process");
    export = process;
}
`},
		"modules that export each other": {archive: `-- app.ts --
import * as fs from 'node:fs'
function go() { $0fs.missing(); fs.open('a') }
-- node_modules/@types/node/fs.d.ts --
declare module "node:fs" {
    function open(wanted: string): void;
}
declare module "fs" {
    import fs = require("node:fs");
    export = fs;
}
`},
		"Cargo's registry": {archive: `-- Cargo.toml --
[package]
name = "shop"
[dependencies]
sea-ferry = { package = "ferry", version = "2" }
-- Cargo.lock --
[[package]]
name = "ferry"
version = "1.0.0"
source = "registry+https://example.com/index"
[[package]]
name = "ferry"
version = "2.0.1"
source = "registry+https://example.com/index"
[[package]]
name = "shop"
dependencies = ["ferry 2.0.1"]
-- src/main.rs --
use sea_ferry::Boat;
fn go(boat: Boat) { $0boat.sail(1); }
-- ~/.cargo/registry/src/index/ferry-1.0.0/src/lib.rs --
pub struct Boat { canary: u8 }
-- ~/.cargo/registry/src/index/ferry-2.0.1/Cargo.toml --
-- ~/.cargo/registry/src/index/ferry-2.0.1/src/lib.rs --
mod boat;
mod sailing;
pub use crate::boat::Boat;
-- ~/.cargo/registry/src/index/ferry-2.0.1/src/boat.rs --
pub struct Boat;
-- ~/.cargo/registry/src/index/ferry-2.0.1/src/sailing.rs --
use crate::Boat;
impl Boat { pub fn sail(&self, wanted: u8) {} }
`},
		"a source jar whose version a parent manages": {javaUser + `-- pom.xml --
<project>
  <parent><groupId>com.example</groupId><artifactId>base</artifactId><version>1</version></parent>
  <properties><ferry.version>2.1</ferry.version></properties>
  <dependencies><dependency><groupId>com.example</groupId><artifactId>ferry</artifactId></dependency></dependencies>
</project>
-- ~/.m2/repository/com/example/base/1/base-1.pom --
<project><dependencyManagement><dependencies>
  <dependency><groupId>com.example</groupId><artifactId>ferry</artifactId><version>${ferry.version}</version></dependency>
</dependencies></dependencyManagement></project>
-- ~/.m2/repository/com/example/ferry/2.0/ferry-2.0.pom --
`, func(s *user) { writeFerryJar(s, "~/.m2/repository/com/example/ferry/2.1/ferry-2.1-sources.jar") }},
		"a source jar in Gradle's catalog": {javaUser + `-- build.gradle.kts --
dependencies { implementation(libs.ferry) }
-- gradle/libs.versions.toml --
[versions]
ferry = "2.1"
[libraries]
ferry = { module = "com.example:ferry", version.ref = "ferry" }
`, func(s *user) {
			writeFerryJar(s, "~/.gradle/caches/modules-2/files-2.1/com.example/ferry/2.1/9f3c/ferry-2.1-sources.jar")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, c.archive)
			if c.prepare != nil {
				c.prepare(s)
			}
			sent := s.sent(s.Marked, "Explain.")
			Contains(t, sent, "wanted")
			Lacks(t, sent, "canary", s.Home)
			for _, each := range s.slices() {
				if strings.HasPrefix(each.Path, "lib:") {
					Contains(t, s.use("read_file", fmt.Sprintf(`{"path":%q}`, each.Path))[0], ", lines 1-")
				}
			}
		})
	}
}

func TestToolsReachLibraries(t *testing.T) {
	const boat = "lib:example.com/Ferry@v1.2.0/boat/boat.go"
	s := start(t, goLibrary+pythonUser+pythonEnvironment(".venv"))
	s.env["GOROOT"] = s.Path("~/goroot")
	onDisk := s.Path("~/go/pkg/mod/example.com/!ferry@v1.2.0/boat/boat.go")
	for name, c := range map[string]struct{ tool, arguments, want string }{
		"by the name of an import":  {"definition", `{"symbol":"boat.Boat.Sink"}`, "Sink(knots int)"},
		"by an import path":         {"definition", `{"symbol":"example.com/dock.Pier"}`, "type Pier struct"},
		"by a name that code uses":  {"definition", `{"symbol":"Moor"}`, "Moor(wanted string)"},
		"by a module's name":        {"definition", `{"symbol":"ferry.boats.Boat"}`, "class Boat"},
		"the standard library":      {"definition", `{"symbol":"strings.ToUpper"}`, "lib:go/strings/strings.go:3"},
		"the uses of a declaration": {"references", `{"symbol":"boat.New"}`, "main.go:9"},
		"an outline":                {"outline", `{"path":"` + boat + `"}`, "Sink"},
		"a listing":                 {"list_dir", `{"path":"example.com/dock"}`, "lib:example.com/dock@v1.0.0/moor.go"},
		"a listing by a pattern":    {"list_dir", `{"path":"example.com/Ferry","pattern":"b*.go"}`, boat},
		"a search":                  {"search", `{"query":"knots","path":"example.com/Ferry"}`, boat + ":11"},
		"a search in the root":      {"search", `{"query":"sail","path":"ferry"}`, "site-packages/ferry/boats.py:2"},
		"a path on disk":            {"read_file", fmt.Sprintf(`{"path":%q}`, onDisk), boat + ", lines"},
		"a module that is not used": {"read_file", `{"path":"lib:example.com/Ferry@v1.3.0/boat/boat.go"}`, "no installed library"},
		"a way out of a library":    {"read_file", `{"path":"lib:go/../../go/pkg/mod/example.com/dock@v1.0.0/moor.go"}`, "outside"},
	} {
		t.Run(name, func(t *testing.T) {
			result := s.use(c.tool, c.arguments)[0]
			Contains(t, result, c.want)
			Lacks(t, result, s.Home)
		})
	}
}

func TestADefinitionIsFoundThroughAReexportedNamespace(t *testing.T) {
	t.Parallel()
	s := start(t, `-- package.json --
{"dependencies": {"ferry": "1"}}
-- node_modules/ferry/index.d.ts --
import * as f from "./all";
export { f };
-- node_modules/ferry/all.d.ts --
declare const makeBoat: (wanted: string) => void;
export { makeBoat as boat };
-- app.ts --
import { h } from "./harbour";
-- harbour.ts --
export * as h from "./piers";
-- piers.ts --
export function moor(knot: string) {}
`)
	results := s.use("definition", `{"symbol":"f.boat"}`, "definition", `{"symbol":"h.moor"}`, "definition", `{"symbol":"fe.boat"}`)
	Contains(t, results[0], "wanted")
	Contains(t, results[1], "knot")
	Contains(t, results[2], "declares nothing")
}

func TestNoEditReachesALibrary(t *testing.T) {
	s := start(t, goLibrary+"-- node_modules/ferry/index.js --\nknots = 1\n")
	s.Link("alias.js", "node_modules/ferry/index.js")
	for _, name := range []string{"node_modules/ferry/index.js", "alias.js", "lib:example.com/Ferry@v1.2.0/boat/boat.go"} {
		Contains(t, s.use("edit", fmt.Sprintf(`{"edits":[{"path":%q,"old":"knots","new":"speed"}]}`, name))[0], "can be read but not changed")
	}
	Equal(t, s.Read("alias.js"), "knots = 1\n")
}

func TestLibrariesAreUnderThePrivacyRules(t *testing.T) {
	s := start(t, nodeUser+goLibrary+`-- .aiserveignore --
node_modules/inhouse
lib:example.com/dock*
-- private/.gitignore --
*
-- private/plan.js --
canary
-- node_modules/inhouse/index.js --
canary
-- node_modules/.cache/bundle.js --
canary
-- node_modules/ferry/data.json --
canary
-- node_modules/ferry/.aws/config.js --
canary
-- node_modules/ferry/index.js --
const password = "q7Zr4mXw9Lp2Kd8V"
-- ~/notes.js --
canary
`)
	s.Link("node_modules/ferry/plan.js", "../../private/plan.js")
	s.Link("node_modules/ferry/notes.js", s.Path("~/notes.js"))
	s.Link("node_modules/home", s.Home)
	s.ask("/trust")
	for _, name := range []string{
		"node_modules/inhouse/index.js", "node_modules/.cache/bundle.js", "node_modules/ferry/data.json", "node_modules/ferry/.aws/config.js",
		"node_modules/ferry/plan.js", "node_modules/ferry/notes.js", "node_modules/home/notes.js", "lib:example.com/dock@v1.0.0/moor.go",
	} {
		Lacks(t, s.use("read_file", fmt.Sprintf(`{"path":%q}`, name))[0], ", lines 1-")
	}
	Contains(t, s.use("search", `{"query":".","regex":true,"path":"node_modules"}`)[0], "MASKED_")
	Lacks(t, s.model.Traffic(), "canary", "q7Zr4mXw9Lp2Kd8V")
}

func TestTheSettingTurnsLibrariesOff(t *testing.T) {
	s := start(t, pythonUser+pythonEnvironment(".venv")+"-- .aiserve/config.toml --\nlibraries = false\n")
	s.at(s.Marked, "Explain.")
	s.use("definition", `{"symbol":"ferry.Boat"}`, "read_file", `{"path":".venv/lib/python3.12/site-packages/ferry/boats.py"}`)
	Lacks(t, s.model.Traffic(), "wanted")
}

func TestALinkedProjectNeedsTrustAndKeepsItsRules(t *testing.T) {
	for name, c := range map[string]struct {
		archive string
		link    func(*user)
	}{
		"replace": {`-- main.go --
package main
import "example.com/ferry"
func main() { $0ferry.Sail(); ferry.Hide() }
-- ~/ferry/go.mod --
module example.com/ferry
-- ~/ferry/sail.go --
package ferry
func Sail(wanted int) {}
-- ~/ferry/hidden.go --
package ferry
func Hide(canary int) {}
`, func(s *user) { s.Write("go.mod", "module shop\nreplace example.com/ferry => ../home/ferry\n") }},
		"npm link": {nodeUser + `-- node_modules/.package-lock.json --
-- ~/ferry/package.json --
{}
-- ~/ferry/hidden.ts --
export function open(canary: number) {}
-- ~/ferry/boats.ts --
` + ferryTypes + `-- ~/ferry/index.ts --
export * from './hidden'
export * from './boats'
`, func(s *user) { s.Link("node_modules/ferry", s.Path("~/ferry")) }},
		"an editable install": {pythonUser + `-- .venv/pyvenv.cfg --
-- ~/ferry/pyproject.toml --
-- ~/ferry/src/ferry/hidden.py --
class Boat(canary): ...
-- ~/ferry/src/ferry/__init__.py --
from .hidden import *
from .boats import *
-- ~/ferry/src/ferry/boats.py --
class Boat:
    def sail(self, wanted): ...
`, func(s *user) { s.Write(".venv/lib/python3.12/site-packages/ferry.pth", s.Path("~/ferry/src")) }},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, c.archive+"-- ~/ferry/.aiserveignore --\nhidden.*\n")
			sentAnew := func() string {
				s.conversation = ""
				return s.sent(s.Marked, "Explain.")
			}
			s.ask("/trust") // Trust that was given before the link does not cover it.
			c.link(s)
			Lacks(t, sentAnew(), "wanted")
			Contains(t, s.notices(), `linked project "ferry"`, "/trust")

			Contains(t, s.ask("/trust").Text, "~/ferry")
			Contains(t, sentAnew(), "wanted")

			s.Write("~/ferry/.aiserve/config.toml", "local_only = true\n")
			Lacks(t, sentAnew(), "wanted")
			Contains(t, s.notices(), "local_only")
			Lacks(t, s.model.Traffic(), "canary", s.Home)
		})
	}
}

func TestALibrarysDeclarationCanBeMentionedButNotMoved(t *testing.T) {
	t.Parallel()
	s := start(t, goLibrary)
	Contains(t, s.sent(nil, "Explain @boat.Boat.Sink."), "Sink(knots int)")
	const file = "lib:example.com/Ferry@v1.2.0/boat/boat.go"
	for _, result := range s.use("move", `{"from":"main.go","to":"`+file+`"}`, "delete", `{"path":"`+file+`"}`) {
		Contains(t, result, file+": it belongs to a library")
	}
}

func TestALibrarysDeclarationThatProseNamesIsSent(t *testing.T) {
	t.Parallel()
	s := start(t, goLibrary)
	s.env["GOROOT"] = s.Path("~/goroot")
	Lacks(t, s.sent(nil, "Why strings.ToUpper here?\n```\nboat.Boat.Sink\n```"), "canary", "knots")
	Contains(t, s.sent(nil, "What does boat.Boat.Sink take?"), "Sink(knots int)")
}

func TestTheMethodsOfALibraryThatIsNotYetUsedAreSent(t *testing.T) {
	t.Parallel()
	s := start(t, strings.Replace(goLibrary, `{ $0boat.New().Pier().Moor(strings.ToUpper("a")) }`, "{\n\t$0\n}", 1))
	Contains(t, s.sent(s.Marked, "/edit implement this"), "Sink(knots int)")
}
