// Command release builds an archive and a VS Code extension for each target, with their
// checksums, in bin/release. Its arguments, if any, name the targets.
package main

import (
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Git ignores both folders, so a release does not mark its own version as dirty.
const (
	output  = "bin/release"
	staging = "bin/staging"
)

func main() {
	log.SetPrefix("release: ")
	log.SetFlags(0)
	vsix := flag.Bool("vsix", true, "also package the VS Code extension, which needs npm")
	flag.Parse()
	if err := release(flag.Args(), *vsix); err != nil {
		log.Fatal(err)
	}
}

func release(names []string, vsix bool) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	if info, err := os.Stat(".git"); err != nil || !info.IsDir() {
		return errors.New("run this at the top of a git clone, not a linked worktree: Go takes the version from there")
	}
	if _, err := exec.LookPath("zig"); err != nil {
		return fmt.Errorf("zig compiles the grammars for each target (see docs/install.md): %w", err)
	}
	if vsix {
		if err := show(npm("ci")); err != nil {
			return fmt.Errorf("%w (-vsix=false leaves out the extension)", err)
		}
	}
	if err := errors.Join(os.RemoveAll(output), os.RemoveAll(staging), os.MkdirAll(output, 0o755)); err != nil {
		return err
	}
	for _, target := range chosen {
		log.Printf("building %s", target)
		if err := target.release(vsix); err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
	}
	sums, err := checksums(output)
	if err != nil {
		return err
	}
	fmt.Printf("%s", sums)
	return errors.Join(os.WriteFile(filepath.Join(output, "SHA256SUMS"), sums, 0o644), os.RemoveAll(staging))
}

func (t target) release(vsix bool) error {
	folder := filepath.Join(staging, t.String())
	program := filepath.Join(folder, t.program())
	if err := show(t.build(program)); err != nil {
		return err
	}
	text, err := notices(t.list(server))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, "THIRD-PARTY-NOTICES.txt"), text, 0o644); err != nil {
		return err
	}
	// The name and the extension's version come from the program itself, so they always agree with --version.
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return err
	}
	name := filepath.Join(output, fmt.Sprintf("aiserve-%s-%s", info.Main.Version, t))
	if err := t.archive(name, folder); err != nil || !vsix {
		return err
	}
	return show(npm("run", "package", "--", "../../"+name+".vsix", t.vscode, "../../"+folder, strings.TrimPrefix(info.Main.Version, "v")))
}

// checksums lists a folder's files as sha256sum does.
func checksums(folder string) (sums []byte, err error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			return nil, err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), file.Name())
	}
	return sums, nil
}

func npm(args ...string) *exec.Cmd {
	command := exec.Command("npm", args...)
	command.Dir = "editors/vscode"
	return command
}

// show runs a command where the user sees its output.
func show(command *exec.Cmd) error {
	command.Stdout, command.Stderr = os.Stderr, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s %s: %w", command.Args[0], command.Args[1], err)
	}
	return nil
}
