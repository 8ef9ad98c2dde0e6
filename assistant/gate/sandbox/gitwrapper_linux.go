package sandbox

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

//go:embed gitwrapper.bash
var gitWrapper string

// mountGitWrapper lets git checkout and git restore put files back, has git clean succeed, and explains refused writes. See gitwrapper.bash.
func mountGitWrapper(j *invocation, table mountTable) error {
	const mounted = "/run/aiserve/bin"
	dirs := filepath.SplitList(lookup(j.Env, "PATH"))
	first := slices.IndexFunc(dirs, func(dir string) bool { return filepath.IsAbs(dir) && exists(filepath.Join(dir, "git")) })
	if first < 0 || !exists("/bin/bash") || !table.above(mounted).isCover() {
		return nil
	}
	git, err := syntax.Quote(filepath.Join(dirs[first], "git"), syntax.LangBash)
	if err != nil {
		return err
	}
	script := filepath.Join(j.temp, "git")
	table.add(mount{From: script, To: mounted + "/git"})
	j.setenv("PATH", mounted+":"+lookup(j.Env, "PATH"))
	return os.WriteFile(script, fmt.Appendf(nil, "#!/bin/bash\ngit=%s\nreserved=%t\n%s", git, j.reserved, gitWrapper), 0o700)
}
