package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// excludeFiles lists the files, besides .gitignore, that tell git what to ignore. top is the repository's.
func (v *View) excludeFiles(top string) []string {
	shared := v.gitDir()
	if common, err := ReadText(filepath.Join(shared, "commondir")); err == nil { // a linked work tree
		shared = under(shared, strings.TrimSpace(common))
	}
	own := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(v.home, ".config")), "git")
	stamp := stampOf(filepath.Join(v.home, ".gitconfig"), filepath.Join(own, "config"), filepath.Join(shared, "config"))
	global := filepath.Join(own, "ignore")
	if named := v.excludesSetting(stamp); named != "" {
		global = under(top, named)
	}
	return []string{global, filepath.Join(shared, "info", "exclude")}
}

// excludesSettings holds git's answers by root and stamp, since asking starts a process.
var excludesSettings sync.Map

func (v *View) excludesSetting(stamp string) string {
	key := [...]string{v.Root, v.home, stamp}
	if known, ok := excludesSettings.Load(key); ok {
		return known.(string)
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	named, _ := v.runGit(ctx, []string{"HOME=" + v.home}, "config", "--path", "--get", "core.excludesFile") // fails when it is unset
	if named = strings.TrimSpace(named); ctx.Err() == nil {
		excludesSettings.Store(key, named)
	}
	return named
}

// under resolves a path that may be relative to dir.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
