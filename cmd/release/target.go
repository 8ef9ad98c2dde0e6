package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
)

const server = "aiserve/cmd/aiserve"

// target is one system, as Go, zig and VS Code name it.
type target struct{ os, arch, zig, vscode string }

var targets = []target{
	{"linux", "amd64", "x86_64-linux-musl", "linux-x64"},
	{"linux", "arm64", "aarch64-linux-musl", "linux-arm64"},
	{"windows", "amd64", "x86_64-windows-gnu", "win32-x64"},
	{"darwin", "arm64", "aarch64-macos.12.0", "darwin-arm64"},
	{"darwin", "amd64", "x86_64-macos.12.0", "darwin-x64"},
}

// choose returns the targets with these names, or all of them for none.
func choose(names []string) (chosen []target, err error) {
	if len(names) == 0 {
		return targets, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(targets, func(t target) bool { return t.String() == name })
		if i < 0 {
			return nil, fmt.Errorf("%q is not one of the targets %v", name, targets)
		}
		chosen = append(chosen, targets[i])
	}
	return chosen, nil
}

func (t target) String() string { return t.os + "-" + t.arch }

func (t target) program() string {
	if t.os == "windows" {
		return "aiserve.exe"
	}
	return "aiserve"
}

func (t target) build(program string) *exec.Cmd {
	link := "-s" // strips the C as well
	if t.os == "darwin" {
		// Go's standard library calls three libraries that zig does not describe. Stubs stand in for Apple's SDK.
		link += " -L cmd/release/macos -F cmd/release/macos"
	}
	return t.goCommand("build", "-trimpath", "-buildvcs=true", "-gcflags=all=-dwarf=false",
		"-ldflags=-s -w -extldflags '"+link+"'", "-o", program, server)
}

// list describes each package that a program links.
func (t target) list(program string) *exec.Cmd {
	return t.goCommand("list", "-buildvcs=false", "-deps", "-json=Dir,Module", program)
}

func (t target) goCommand(args ...string) *exec.Cmd {
	flags := "-mod=readonly" // never empty, so that it replaces the builder's own flags
	if t.os == "linux" {
		flags += " -tags=netgo,osusergo" // a static program cannot load the system's resolvers
	}
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS="+flags,
		"CGO_ENABLED=1", "CGO_CFLAGS=-O2", "CC=zig cc -target "+t.zig)
	return command
}
