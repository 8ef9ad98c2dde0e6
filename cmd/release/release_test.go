package main

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestNoticesCoverEveryModuleAndGrammar(t *testing.T) {
	t.Parallel()
	text, err := notices(targets[0].list(server))
	OK(t, err)
	Contains(t, string(text), "== Go\n", "== musl\n", "== aiserve/assistant/llm/provider/preset/LICENSE.models.dev\n", "== go.yaml.in/yaml/v3/NOTICE\n")
	Lacks(t, string(text), "== github.com/anthropics/") // only tests use that SDK

	linked, err := exec.Command("go", "list", "-deps", server).Output()
	OK(t, err)
	grammars := regexp.MustCompile(`(?m)^github.com/smacker/go-tree-sitter/(\w+)`).FindAllStringSubmatch(string(linked), -1)
	Equal(t, len(grammars) > 0, true)
	for _, grammar := range grammars {
		if !strings.Contains(string(text), "\n"+grammar[1]+", https://") {
			t.Errorf("notices/tree-sitter.txt lacks %s", grammar[1])
		}
	}
}

func TestAModuleWithNoLicenceStopsTheRelease(t *testing.T) {
	w := Make(t, `
-- go.mod --
module program
go 1.26
require example.com/library v0.0.0
replace example.com/library => ./library
-- main.go --
package main
import _ "example.com/library/part"
-- library/go.mod --
module example.com/library
-- library/license.go --
package library
-- library/part/part.go --
package part
`)
	t.Chdir(w.Root)
	t.Run("without one", func(t *testing.T) {
		_, err := notices(targets[0].list("."))
		Contains(t, err, "example.com/library has no licence file")
	})

	t.Run("with one", func(t *testing.T) {
		w.Write("library/Licence.md", "Use it freely.")
		text, err := notices(targets[0].list("."))
		OK(t, err)
		Contains(t, string(text), "== example.com/library/Licence.md\n\nUse it freely.\n")
	})
}

func TestArchivesUnpackAndAreTheSameEachTime(t *testing.T) {
	w := Make(t, "-- in/aiserve --\n#!/bin/sh\necho it runs\n-- in/notes.txt --\nnotes\n")
	t.Chdir(w.Root)
	chosen, err := choose([]string{"linux-arm64", "windows-amd64"})
	OK(t, err)
	pack := func(folder string) string {
		OK(t, os.Mkdir(folder, 0o755))
		for _, target := range chosen {
			OK(t, target.archive(folder+"/a", "in"))
		}
		sums, err := checksums(folder)
		OK(t, err)
		return string(sums)
	}
	sums := pack("first")
	OK(t, os.Chtimes("in/notes.txt", time.Time{}, time.Now().Add(time.Hour)))
	Equal(t, pack("second"), sums)

	w.Write("first/SHA256SUMS", sums)
	output, err := exec.Command("sh", "-c", "cd first && sha256sum -c SHA256SUMS && tar xzf a.tar.gz && ./aiserve && cat notes.txt").CombinedOutput()
	Equal(t, string(output), "a.tar.gz: OK\na.zip: OK\nit runs\nnotes\n")
	OK(t, err)

	archive, err := zip.OpenReader("first/a.zip")
	OK(t, err)
	notes, err := fs.ReadFile(archive, "notes.txt")
	OK(t, err)
	Equal(t, string(notes), "notes\n")
	OK(t, archive.Close())
}

func TestAMistakeIsRefusedBeforeAnyWork(t *testing.T) {
	t.Run("an unknown target", func(t *testing.T) {
		t.Chdir(t.TempDir())
		Contains(t, release([]string{"linux/amd64"}, true), `"linux/amd64" is not one of the targets [linux-amd64 `)
	})
	t.Run("outside a clone", func(t *testing.T) {
		t.Chdir(t.TempDir())
		Contains(t, release(nil, true), "at the top of a git clone")
	})
	t.Run("no zig", func(t *testing.T) {
		t.Chdir(t.TempDir())
		OK(t, os.Mkdir(".git", 0o755))
		t.Setenv("PATH", "")
		Contains(t, release(nil, true), "zig compiles the grammars")
	})
}
