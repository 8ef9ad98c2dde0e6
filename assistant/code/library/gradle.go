package library

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// coordinates matches group:name:version in quotes, or at the start of a lock file's line. The
// version is left out unless it is literal.
var coordinates = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^|["'])([\w.-]+):([\w.-]+)(?::(\d[\w.-]*)["'=@:]|["':])`)
})

// gradleDependencies reads what a Gradle project names in plain text, since its scripts are not run.
// The lock file comes first, because it has the versions that were chosen.
func (s *Set) gradleDependencies(project string) (found []artifact) {
	for _, name := range []string{"gradle.lockfile", "build.gradle", "build.gradle.kts"} {
		found = append(found, artifactsIn(s.readManifest(filepath.Join(project, name)))...)
	}
	const catalog = "gradle/libs.versions.toml"
	if top := s.nearest(project, catalog); top != "" {
		found = append(found, catalogArtifacts(s.readManifest(filepath.Join(top, catalog)))...)
	}
	return found
}

func artifactsIn(text string) (found []artifact) {
	for _, match := range coordinates().FindAllStringSubmatch(text, -1) {
		found = append(found, artifact{match[1], match[2], match[3]})
	}
	return found
}

// catalogArtifacts lists the libraries in a version catalog.
func catalogArtifacts(text string) (found []artifact) {
	var catalog struct{ Versions, Libraries map[string]any }
	_ = toml.Unmarshal([]byte(text), &catalog) // a broken catalog names what it can
	for _, entry := range catalog.Libraries {
		if written, ok := entry.(string); ok {
			found = append(found, artifactsIn(`"`+written+`"`)...)
			continue
		}
		fields, _ := entry.(map[string]any)
		var library artifact
		library.group, _ = fields["group"].(string)
		library.name, _ = fields["name"].(string)
		if module, ok := fields["module"].(string); ok {
			library.group, library.name, _ = strings.Cut(module, ":")
		}
		version := fields["version"]
		if table, ok := version.(map[string]any); ok {
			reference, _ := table["ref"].(string)
			version = catalog.Versions[reference]
		}
		library.version, _ = version.(string)
		found = append(found, library)
	}
	slices.SortFunc(found, func(a, b artifact) int {
		return strings.Compare(a.group+" "+a.name+" "+a.version, b.group+" "+b.name+" "+b.version)
	})
	return found
}
