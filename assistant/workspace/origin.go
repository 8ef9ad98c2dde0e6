package workspace

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"
)

// Origin says which git repository a root is a checkout of.
type Origin struct {
	Remotes []string // without the scheme and the credentials, so that SSH and HTTPS addresses are equal
	Commit  string   // the checked-out commit
}

// Origin is empty outside a repository, and for a folder that the repository around it does not track.
func (v *View) Origin(ctx context.Context) (origin Origin) {
	r := v.repository()
	if r == nil {
		return origin
	}
	objects, err := r.call().run(ctx, "rev-parse", "HEAD", "HEAD:./")
	if err == nil {
		origin.Commit, _, _ = strings.Cut(objects, "\n")
	} else if r.top != v.Root {
		return origin
	}
	settings, _ := r.call().run(ctx, "config", "-z", "--local", "--get-regexp", `^remote\..*\.url$`) // It fails if there is no remote.
	for _, setting := range records(settings) {
		_, address, _ := strings.Cut(setting, "\n")
		origin.Remotes = append(origin.Remotes, normalizeRemote(address))
	}
	return origin
}

// OriginStamp changes when Origin may have changed. It starts no process.
func (v *View) OriginStamp() string {
	r := v.repository()
	if r == nil {
		return ""
	}
	return stampOf(filepath.Join(r.commonDir(), "config"), filepath.Join(r.gitDir, "HEAD"), filepath.Join(r.gitDir, "logs", "HEAD"))
}

// HasCommit reports whether the root's repository holds a commit.
func (v *View) HasCommit(ctx context.Context, commit string) bool {
	r := v.repository()
	if r == nil || commit == "" {
		return false
	}
	_, err := r.call().run(ctx, "cat-file", "-e", "--", commit)
	return err == nil
}

func normalizeRemote(address string) string {
	if parsed, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		address = parsed.Hostname() + parsed.Path
	} else if host, path, ok := strings.Cut(address, ":"); ok { // This is SSH's short form, user@host:path.
		address = host[strings.LastIndex(host, "@")+1:] + "/" + strings.TrimPrefix(path, "/")
	}
	return strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")
}
