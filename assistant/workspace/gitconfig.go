package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// caseBlind is whether file systems here usually ignore letter case.
var caseBlind = runtime.GOOS == "darwin" || runtime.GOOS == "windows"

// ignoreConfig is what git's configuration says about ignoring files.
type ignoreConfig struct {
	excludeFiles []string // the lists besides .gitignore, weakest first
	foldCase     bool

	sources []string // the files that it was read from, or would have been
	stamp   string   // of sources
}

// ignoreConfigs holds git's answers by repository and home folder, since asking starts a process.
var ignoreConfigs sync.Map

// ignoreConfig returns the defaults if git is not installed. It fails if git is too slow or
// finds its configuration broken, since that may name a list.
func (r *repository) ignoreConfig(home string) (ignoreConfig, error) {
	userDir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	key := [...]string{r.top, r.gitDir, home, userDir}
	if cached, ok := ignoreConfigs.Load(key); ok {
		if config := cached.(ignoreConfig); config.stamp == stampOf(config.sources...) {
			return config, nil
		}
	}
	shared := r.commonDir()
	config := ignoreConfig{
		excludeFiles: []string{filepath.Join(userDir, "ignore"), filepath.Join(shared, "info", "exclude")},
		sources:      []string{filepath.Join(home, ".gitconfig"), filepath.Join(userDir, "config"), filepath.Join(shared, "config")},
		foldCase:     caseBlind,
	}
	// With GIT_DIR set, git reads the user's configuration even if the repository is damaged.
	call := gitCall{dir: r.top, env: []string{"HOME=" + home, "GIT_DIR=" + r.gitDir}}
	const fatal = 128
	if err := config.read(call, home); errors.Is(err, context.DeadlineExceeded) || exitStatus(err) == fatal {
		return config, err
	}
	slices.Sort(config.sources)
	config.sources = slices.Compact(config.sources)
	config.stamp = stampOf(config.sources...)
	ignoreConfigs.Store(key, config)
	return config, nil
}

func (c *ignoreConfig) read(call gitCall, home string) error {
	listing, err := call.run(context.Background(), "config", "-z", "--list", "--show-origin")
	if err != nil {
		return err
	}
	namesExcludes := false
	for fields := records(listing); len(fields) >= 2; fields = fields[2:] {
		origin := under(call.dir, strings.TrimPrefix(fields[0], "file:"))
		c.sources = append(c.sources, origin)
		switch key, value, hasValue := strings.Cut(fields[1], "\n"); {
		case strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path"): // the file may be empty or missing as yet
			if rest, ok := strings.CutPrefix(value, "~/"); ok {
				value = filepath.Join(home, rest)
			}
			c.sources = append(c.sources, under(filepath.Dir(origin), value))
		case key == "core.excludesfile":
			namesExcludes = true
		case key == "core.ignorecase":
			c.foldCase = caseBlind || !hasValue || !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
		}
	}
	if !namesExcludes {
		return nil
	}
	file, err := call.run(context.Background(), "config", "-z", "--path", "--get", "core.excludesFile") // git expands "~"
	c.excludeFiles[0] = under(call.dir, strings.TrimSuffix(file, "\x00"))
	return err
}
