package library

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var javaManifests = []string{"pom.xml", "build.gradle", "build.gradle.kts"}

// artifact is a library as Maven and Gradle name it.
type artifact struct{ group, name, version string }

// JavaPackage lists the folders of a package in the source jars that importer's project depends on.
func (s *Set) JavaPackage(importer, name string) []string {
	project := s.nearest(s.folderOf(importer), javaManifests...)
	if project == "" || name == "" || strings.HasPrefix(name, "java.") {
		return nil
	}
	return memo(s, "java package", project+" "+name, func() []string { return s.packageFolders(s.sourceJars(project), name) })
}

// JavaStandardPackage lists the folders of a package in the JDK's src.zip, which has a folder for each module.
func (s *Set) JavaStandardPackage(name string) []string {
	sources, err := s.Open(s.javaStandard())
	if err != nil {
		return nil
	}
	var modules []string
	for _, module := range s.List(sources, func(string) bool { return true }) {
		modules = append(modules, module.Path)
	}
	return s.packageFolders(modules, name)
}

func (s *Set) javaStandard() string {
	return s.add("jdk", filepath.Join(cmp.Or(s.variable("JAVA_HOME"), s.installation("java"), "/"), "lib", "src.zip"), archive)
}

func (s *Set) discoverJava() {
	s.javaStandard()
	for _, dir := range s.projectFolders(javaManifests...) {
		s.sourceJars(dir)
	}
}

func (s *Set) packageFolders(roots []string, name string) (folders []string) {
	for _, root := range roots {
		if folder := path.Join(root, strings.ReplaceAll(name, ".", "/")); s.isFolder(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// sourceJars mounts the source jars of a project's dependencies, the direct ones first.
func (s *Set) sourceJars(project string) []string {
	return memo(s, "source jars", project, func() (jars []string) {
		direct := append(s.effectivePOM(filepath.Join(project, "pom.xml"), 0).artifacts(), s.gradleDependencies(project)...)
		for _, each := range s.withTransitive(direct) {
			if jar := s.artifactFile(each, "-sources.jar"); jar != "" {
				jars = append(jars, s.add(each.name+"-"+each.version, jar, archive))
			}
		}
		return jars
	})
}

// withTransitive adds what the artifacts depend on. As in Maven, the nearest version wins.
func (s *Set) withTransitive(direct []artifact) (all []artifact) {
	const maxArtifacts = 200
	for queue := direct; len(queue) > 0 && len(all) < maxArtifacts; queue = queue[1:] {
		next := queue[0]
		if slices.ContainsFunc(all, func(a artifact) bool { return a.group == next.group && a.name == next.name }) {
			continue
		}
		next.version = cmp.Or(next.version, s.onlyVersion(next))
		all = append(all, next)
		queue = append(queue, s.effectivePOM(s.artifactFile(next, ".pom"), 0).exported()...)
	}
	return all
}

// versionFolders lists the folders in which Maven and Gradle keep the versions of an artifact.
func (s *Set) versionFolders(a artifact) (folders []string) {
	if !isBaseName(a.group) || !isBaseName(a.name) {
		return nil
	}
	for _, home := range s.toolFolders("", ".m2") {
		folders = append(folders, filepath.Join(home, "repository", strings.ReplaceAll(a.group, ".", "/"), a.name))
	}
	for _, home := range s.toolFolders("GRADLE_USER_HOME", ".gradle") {
		folders = append(folders, filepath.Join(home, "caches", "modules-2", "files-2.1", a.group, a.name))
	}
	return folders
}

// artifactFile finds the downloaded file of an artifact that has this ending, or "".
func (s *Set) artifactFile(a artifact, ending string) string {
	if !isBaseName(a.version) {
		return ""
	}
	name := a.name + "-" + a.version + ending
	for _, versions := range s.versionFolders(a) {
		dir := filepath.Join(versions, a.version)
		if file := filepath.Join(dir, name); exists(file) {
			return file
		}
		if found := glob(dir, "*/"+name); len(found) > 0 { // Gradle has a folder for each checksum
			return found[0]
		}
	}
	return ""
}

// onlyVersion stands in for a version that only running the build would show. It is "" unless
// exactly one version has been downloaded, since the wrong one would mislead.
func (s *Set) onlyVersion(a artifact) string {
	var versions []string
	for _, dir := range s.versionFolders(a) {
		for _, entry := range readDir(dir) {
			if entry.IsDir() && !slices.Contains(versions, entry.Name()) {
				versions = append(versions, entry.Name())
			}
		}
	}
	if len(versions) != 1 {
		return ""
	}
	return versions[0]
}
