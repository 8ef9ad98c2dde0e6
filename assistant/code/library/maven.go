package library

import (
	"cmp"
	"encoding/xml"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// pomFile is a pom.xml as it is written.
type pomFile struct {
	pomDependency
	Parent struct {
		pomDependency
		RelativePath string `xml:"relativePath"`
	} `xml:"parent"`
	Properties struct {
		All []struct {
			XMLName xml.Name
			Value   string `xml:",chardata"`
		} `xml:",any"`
	} `xml:"properties"`
	Dependencies []pomDependency `xml:"dependencies>dependency"`
	Managed      []pomDependency `xml:"dependencyManagement>dependencies>dependency"`
}

type pomDependency struct {
	Group    string `xml:"groupId"`
	Name     string `xml:"artifactId"`
	Version  string `xml:"version"`
	Scope    string `xml:"scope"`
	Optional string `xml:"optional"`
}

// pom is a pom.xml with what it inherits. Its own entries come before its parent's.
type pom struct {
	set          *Set
	properties   map[string]string
	dependencies []pomDependency
	managed      []pomDependency
}

// These limits end a cycle of parents or of imports.
const (
	maxParents     = 12
	maxImportDepth = 3
)

var pomFiles cache[*pomFile]

func (s *Set) pomFile(file string) *pomFile {
	text := s.readManifest(file)
	return pomFiles.get(text, func() *pomFile {
		parsed, decoder := new(pomFile), xml.NewDecoder(strings.NewReader(text))
		decoder.Strict = false
		decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // the text has been decoded
		_ = decoder.Decode(parsed)                                                                       // a broken file names what it can
		return parsed
	})
}

// effectivePOM reads a file with its parents. It is empty if there is no such file.
func (s *Set) effectivePOM(file string, depth int) pom {
	if file == "" || depth > maxParents {
		return pom{}
	}
	return memo(s, "pom", file, func() pom {
		written := s.pomFile(file)
		parent := s.effectivePOM(s.parentPOM(file), depth+1)
		merged := pom{
			set: s, properties: map[string]string{},
			dependencies: slices.Concat(written.Dependencies, parent.dependencies), managed: slices.Concat(written.Managed, parent.managed),
		}
		maps.Copy(merged.properties, parent.properties)
		for _, property := range written.Properties.All {
			merged.properties[property.XMLName.Local] = property.Value
		}
		merged.properties["project.groupId"] = cmp.Or(written.Group, written.Parent.Group)
		merged.properties["project.version"] = cmp.Or(written.Version, written.Parent.Version)
		merged.properties["project.parent.version"] = written.Parent.Version
		return merged
	})
}

// parentPOM finds a file's parent in the same project, or else in the local repository. It may return "".
func (s *Set) parentPOM(file string) string {
	parent := s.pomFile(file).Parent
	if parent.Name == "" {
		return ""
	}
	beside := resolvePath(filepath.Dir(file), cmp.Or(parent.RelativePath, ".."))
	if filepath.Ext(beside) != ".xml" {
		beside = filepath.Join(beside, "pom.xml")
	}
	if s.pomFile(beside).Name == parent.Name {
		return beside
	}
	return s.artifactFile(artifact{parent.Group, parent.Name, parent.Version}, ".pom")
}

// artifacts lists all that the project depends on directly.
func (p pom) artifacts() (all []artifact) {
	for _, each := range p.dependencies {
		wanted := p.artifact(each)
		if wanted.version == "" {
			wanted.version = p.managedVersion(wanted, 0)
		}
		all = append(all, wanted)
	}
	return all
}

// exported lists the dependencies that the project's users may compile against.
func (p pom) exported() []artifact {
	p.dependencies = slices.DeleteFunc(slices.Clone(p.dependencies), func(d pomDependency) bool {
		return d.Optional == "true" || d.Scope != "" && d.Scope != "compile"
	})
	return p.artifacts()
}

// managedVersion looks in dependencyManagement, and then in each bill of materials that it imports.
// A framework's bill imports dozens more, so of those only the bills of a related group are read.
func (p pom) managedVersion(wanted artifact, depth int) string {
	for _, each := range p.managed {
		if p.expand(each.Name) == wanted.name && p.expand(each.Group) == wanted.group {
			return p.expand(each.Version)
		}
	}
	for _, each := range p.managed {
		if each.Scope != "import" || depth == maxImportDepth || depth > 0 && !strings.HasPrefix(wanted.group, p.expand(each.Group)) {
			continue
		}
		bill := p.set.effectivePOM(p.set.artifactFile(p.artifact(each), ".pom"), 0)
		if version := bill.managedVersion(wanted, depth+1); version != "" {
			return version
		}
	}
	return ""
}

func (p pom) artifact(d pomDependency) artifact {
	return artifact{p.expand(d.Group), p.expand(d.Name), p.expand(d.Version)}
}

// expand replaces properties such as ${gson.version}, whose values may name other properties.
func (p pom) expand(text string) string {
	const maxRounds, maxLength = 4, 200
	for range maxRounds {
		if !strings.Contains(text, "${") || len(text) > maxLength {
			break
		}
		text = os.Expand(text, func(name string) string { return p.properties[name] })
	}
	return strings.TrimSpace(text)
}
