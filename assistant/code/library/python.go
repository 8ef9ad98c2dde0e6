package library

import (
	"crypto/sha256"
	"encoding/base64"
	"iter"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/workspace"
)

// PythonPath yields the folders in which importer finds installed packages: the site-packages of
// its environment, and then the projects that are installed there as editable.
func (s *Set) PythonPath(importer string) iter.Seq[string] {
	return s.pythonPath(s.pythonEnvironment(s.folderOf(importer)))
}

// PythonStandard returns the folder of the standard library, or "".
func (s *Set) PythonStandard() string {
	environment := s.pythonEnvironment(s.view.Root)
	prefixes := []string{environment}
	for line := range strings.Lines(s.readManifest(filepath.Join(environment, "pyvenv.cfg"))) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" && filepath.IsAbs(strings.TrimSpace(value)) {
			prefixes = append(prefixes, strings.TrimSpace(value), filepath.Dir(strings.TrimSpace(value)))
		}
	}
	for _, prefix := range append(prefixes, s.installation("python3")) {
		for _, landmark := range slices.Backward(append(glob(prefix, "Lib/os.py"), glob(prefix, "lib/python3*/os.py")...)) {
			// The workspace may have written pyvenv.cfg, so the real folder must be a standard library
			// too, and not one that the workspace has made to look so.
			dir := workspace.RealPath(filepath.Dir(landmark))
			if exists(filepath.Join(dir, "encodings", "__init__.py")) && !within(s.view.Root, dir) {
				return s.add("python", dir, store)
			}
		}
	}
	return ""
}

func (s *Set) discoverPython() {
	s.PythonStandard()
	for _, dir := range s.projectFolders("pyproject.toml", "Pipfile") {
		for name := range s.pythonPath(s.pythonEnvironment(dir)) {
			s.isFolder(name) // the environment itself may be a link
		}
	}
}

func (s *Set) pythonPath(environment string) iter.Seq[string] {
	return func(yield func(string) bool) {
		site := memo(s, "site-packages", environment, func() string { return sitePackages(environment) })
		if site == "" || !yield(s.siteName(environment, site)) {
			return
		}
		for _, dir := range memo(s, "editable projects", site, func() []string { return s.editableProjects(site) }) {
			if name := s.link(dir); name != "" && !yield(name) {
				return
			}
		}
	}
}

func sitePackages(environment string) string {
	found := append(glob(environment, "Lib/site-packages"), glob(environment, "lib/*/site-packages")...)
	if len(found) == 0 {
		return ""
	}
	return found[len(found)-1]
}

// siteName names a site-packages folder. One that the workspace reaches through a link is a linked project's.
func (s *Set) siteName(environment, site string) string {
	if name, inside := workspace.Relative(s.view.Root, site); inside && (s.view.Installed(name) || environment != s.activatedEnvironment()) {
		return name
	}
	return s.add(distinctName(environment), site, store)
}

// pythonEnvironment finds the environment of the code in dir, or "". The project's own comes
// before an activated one, since an editor is often started from another project's shell.
func (s *Set) pythonEnvironment(dir string) string {
	return memo(s, "python environment", dir, func() string {
		for above := range upwards(dir) {
			if found := memo(s, "own environment", above, func() string { return s.ownEnvironment(above) }); found != "" {
				return found
			}
			if above == s.view.Root {
				break
			}
		}
		if found := s.activatedEnvironment(); found != "" {
			return found
		}
		// A member of a uv workspace shares the environment at the top.
		if top := s.nearest(filepath.Dir(s.view.Root), "uv.lock"); top != "" && isEnvironment(filepath.Join(top, ".venv")) {
			return filepath.Join(top, ".venv")
		}
		return ""
	})
}

// ownEnvironment finds the environment that belongs to the project in dir, or "".
func (s *Set) ownEnvironment(dir string) string {
	var candidates []string
	if chosen := s.view.Libraries.Getenv("UV_PROJECT_ENVIRONMENT"); chosen != "" && exists(filepath.Join(dir, "pyproject.toml")) {
		candidates = append(candidates, resolvePath(dir, chosen))
	}
	for _, name := range []string{".venv", "venv", "env", ".env"} {
		candidates = append(candidates, filepath.Join(dir, name))
	}
	candidates = append(candidates, s.managedEnvironments(dir)...)
	if i := slices.IndexFunc(candidates, isEnvironment); i >= 0 {
		return candidates[i]
	}
	if dir == s.view.Root {
		for _, entry := range readDir(dir) {
			if folder := filepath.Join(dir, entry.Name()); entry.IsDir() && isEnvironment(folder) {
				return folder
			}
		}
	}
	return ""
}

// managedEnvironments lists those that Poetry and Pipenv keep for a project, whose names hold a digest of its path.
func (s *Set) managedEnvironments(project string) (found []string) {
	home := s.view.Home()
	if exists(filepath.Join(project, "poetry.lock")) || strings.Contains(s.readManifest(filepath.Join(project, "pyproject.toml")), "poetry") {
		folded := project
		if runtime.GOOS == "windows" {
			folded = strings.ToLower(project)
		}
		pattern := "*-" + pathDigest(folded) + "-py*"
		found = slices.Concat(
			glob(filepath.Join(home, "Library", "Caches", "pypoetry", "virtualenvs"), pattern),
			glob(filepath.Join(home, ".cache", "pypoetry", "virtualenvs"), pattern),
			glob(s.variable("LOCALAPPDATA"), "pypoetry/Cache/virtualenvs/"+pattern),
			glob(s.variable("XDG_CACHE_HOME"), "pypoetry/virtualenvs/"+pattern),
			glob(s.variable("POETRY_CACHE_DIR"), "virtualenvs/"+pattern),
			glob(s.variable("POETRY_VIRTUALENVS_PATH"), pattern),
		)
		slices.Reverse(found) // what the user has set comes first, and then the newest Python
	}
	if pipfile := filepath.Join(project, "Pipfile"); exists(pipfile) {
		for _, dir := range []string{s.variable("WORKON_HOME"), filepath.Join(home, ".local", "share", "virtualenvs"), filepath.Join(home, ".virtualenvs")} {
			found = append(found, glob(dir, "*-"+pathDigest(pipfile))...)
		}
	}
	return found
}

func pathDigest(file string) string {
	digest := sha256.Sum256([]byte(file))
	return base64.URLEncoding.EncodeToString(digest[:6])
}

func (s *Set) activatedEnvironment() string {
	for _, name := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		if dir := s.variable(name); dir != "" {
			return dir
		}
	}
	return ""
}

func isEnvironment(dir string) bool { return exists(filepath.Join(dir, "pyvenv.cfg")) }

// finderMapping matches an entry such as 'shop': '/code/shop' in the finder that setuptools writes.
var finderMapping = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'\w+': '([^']+)'`) })

// editableProjects lists the folders that .pth files and setuptools' finders add to the search path.
func (s *Set) editableProjects(site string) (folders []string) {
	for _, entry := range readDir(site) {
		switch name := entry.Name(); {
		case strings.HasSuffix(name, ".pth"):
			for line := range strings.Lines(s.readManifest(filepath.Join(site, name))) {
				if dir := strings.TrimSpace(line); filepath.IsAbs(dir) {
					folders = append(folders, dir)
				}
			}
		case strings.HasPrefix(name, "__editable__") && strings.HasSuffix(name, "_finder.py"):
			for _, match := range finderMapping().FindAllStringSubmatch(s.readManifest(filepath.Join(site, name)), -1) {
				if filepath.IsAbs(match[1]) {
					folders = append(folders, filepath.Dir(match[1]))
				}
			}
		}
	}
	return folders
}
