package sandbox

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"aiserve/assistant/workspace"
)

// The home folder is covered. These parts of it, and those on the PATH, stay in sight.
var (
	toolchains = append(strings.Fields(`go .cargo .rustup .pyenv .nvm .volta .bun .deno .asdf .rbenv .gem .sdkman .dotnet .m2 .virtualenvs
		.gradle/init.d .gradle/init.gradle .gradle/jdks .local/bin .local/lib .local/share/uv .local/share/mise .local/share/pnpm
		.local/share/pipx .local/share/virtualenvs .local/share/pypoetry .config/pypoetry/config.toml .config/go
		.config/git/config .config/git/ignore .config/git/attributes .gitconfig`),
		"Library/Application Support/pypoetry/venv", "Library/Application Support/pypoetry/config.toml")
	caches = strings.Fields(`.cache/go-build go/pkg .cache/pip .cache/uv .cache/pypoetry .cache/yarn .cache/ccache .npm
		.cargo/registry .cargo/git .m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .nuget/packages
		Library/Caches/go-build Library/Caches/pip Library/Caches/pypoetry`)
	// privateFolders mix what tools must write with what a command must not read or change.
	privateFolders = []string{".cache", ".gradle"}
	toolSecrets    = strings.Fields(`.cargo/credentials .cargo/credentials.toml .m2/settings.xml .m2/settings-security.xml .gem/credentials`)
)

var cacheVariables = []string{"GOCACHE", "GOMODCACHE", "CARGO_TARGET_DIR", "npm_config_cache", "PIP_CACHE_DIR", "POETRY_CACHE_DIR", "UV_CACHE_DIR"}

// addToolchains brings the user's tools and their caches into sight.
func (p *Policy) addToolchains(getenv func(string) string) {
	p.Readable = slices.Concat(p.Readable, joinAll(p.home, toolchains), p.foldersOnPath(getenv("PATH")), globalExcludes(p.home))
	p.Private = append(p.Private, joinAll(p.home, privateFolders)...)
	p.Caches = append(p.Caches, joinAll(p.home, caches)...)
	p.Hidden = append(p.Hidden, joinAll(p.home, toolSecrets)...)
	for _, variable := range cacheVariables {
		if dir := getenv(variable); filepath.IsAbs(dir) {
			p.Caches = append(p.Caches, workspace.RealPath(dir))
		}
	}
	if dir := getenv("XDG_CACHE_HOME"); filepath.IsAbs(dir) {
		dir = workspace.RealPath(dir)
		p.Private = append(p.Private, dir)
		for _, name := range caches {
			if tool, ok := strings.CutPrefix(name, ".cache/"); ok {
				p.Caches = append(p.Caches, filepath.Join(dir, tool))
			}
		}
	}
}

// foldersOnPath lists the toolchains on the PATH that would be out of sight.
func (p *Policy) foldersOnPath(path string) (dirs []string) {
	for _, dir := range filepath.SplitList(path) {
		dir = workspace.RealPath(dir)
		// A toolchain keeps its libraries beside its programs.
		if filepath.Base(dir) == "bin" && !slices.Contains([]string{p.home, filepath.Join(p.home, ".local"), "/tmp", "/"}, filepath.Dir(dir)) {
			dir = filepath.Dir(dir)
		}
		if !within(p.Root, dir) && dir != p.home && (within(p.home, dir) || strings.HasPrefix(dir, "/tmp/")) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

var excludesSetting = regexp.MustCompile(`(?im)^\s*excludesfile\s*=\s*"?([^"#;\r\n]+)`)

// globalExcludes lists the ignore files that the user's git config names. Without them, git clean
// would delete what they protect. A repository's config is not asked, since a command can write one.
func globalExcludes(home string) (files []string) {
	for _, config := range joinAll(home, []string{".gitconfig", ".config/git/config"}) {
		text, _ := workspace.ReadText(config) // it may be missing
		for _, match := range excludesSetting.FindAllStringSubmatch(text, -1) {
			if file := expandHome(home, strings.TrimSpace(match[1])); filepath.IsAbs(file) && !isFolder(file) {
				files = append(files, file)
			}
		}
	}
	return files
}
