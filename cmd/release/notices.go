package main

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// kept has the notices that no module carries: those of Go itself, of the C that zig links in, and of tree-sitter.
//
//go:embed notices
var kept embed.FS

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|copyright|notice|patents)\b`)

// notices joins the licence files of all that a program links. The command lists its packages.
func notices(list *exec.Cmd) ([]byte, error) {
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		return nil, err
	}
	texts := map[string][]byte{}
	files, _ := kept.ReadDir("notices") // embedded files can always be read
	for _, file := range files {
		texts[strings.TrimSuffix(file.Name(), ".txt")], _ = kept.ReadFile("notices/" + file.Name())
	}
	for packages := json.NewDecoder(bytes.NewReader(listing)); packages.More(); {
		var p linkedPackage
		if err := packages.Decode(&p); err != nil {
			return nil, err
		}
		if err := p.addNotices(texts); err != nil {
			return nil, err
		}
	}
	joined := []byte("aiserve holds the work of others, under these terms.\n")
	for _, title := range slices.Sorted(maps.Keys(texts)) {
		joined = fmt.Appendf(joined, "\n======== %s\n\n%s\n", title, bytes.TrimRight(texts[title], "\r\n"))
	}
	return joined, nil
}

type linkedPackage struct {
	Dir    string
	Module *struct { // nil in the standard library
		Path, Dir string
		Main      bool
	}
}

// addNotices adds the licence files in the package's folder, and in those above it in its module.
func (p linkedPackage) addNotices(texts map[string][]byte) error {
	if p.Module == nil {
		return nil
	}
	found := false
	for folder := p.Dir; strings.HasPrefix(folder, p.Module.Dir); folder = filepath.Dir(folder) {
		files, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, file := range files {
			if file.IsDir() || !noticeName.MatchString(file.Name()) || filepath.Ext(file.Name()) == ".go" {
				continue
			}
			name := filepath.Join(folder, file.Name())
			title := p.Module.Path + filepath.ToSlash(strings.TrimPrefix(name, p.Module.Dir))
			if texts[title], err = os.ReadFile(name); err != nil {
				return err
			}
			found = true
		}
	}
	if !found && !p.Module.Main {
		return fmt.Errorf("%s has no licence file", p.Module.Path)
	}
	return nil
}
