// Package docs holds the manual, and the test that keeps its links whole.
package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestRelativeLinksResolve(t *testing.T) {
	t.Parallel()
	repository := os.DirFS("..")
	for _, page := range markdownFiles(t, repository) {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			text := codeSpan.ReplaceAllString(prose(t, repository, page), "")
			for _, match := range link.FindAllStringSubmatch(text, -1) {
				target := match[1]
				if strings.Contains(target, ":") {
					continue
				}
				name, anchor, _ := strings.Cut(target, "#")
				file := page
				if name != "" {
					file = path.Join(path.Dir(page), name)
				}
				if _, err := fs.Stat(repository, file); err != nil {
					t.Errorf("%s: there is no %s", target, file)
				} else if anchor != "" && !slices.Contains(anchors(prose(t, repository, file)), anchor) {
					t.Errorf("%s: %s has no such heading", target, file)
				}
			}
		})
	}
}

func markdownFiles(t *testing.T, repository fs.FS) []string {
	t.Helper()
	var pages []string
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "bin", "node_modules", "testdata"}, entry.Name()):
			return fs.SkipDir
		case path.Ext(name) == ".md":
			pages = append(pages, name)
		}
		return nil
	})
	if err != nil || !slices.Contains(pages, "README.md") {
		t.Fatalf("listing the Markdown files gave %v, %v", pages, err)
	}
	return pages
}

// prose returns a page without its code blocks, in which nothing is a link or a heading.
func prose(t *testing.T, repository fs.FS, page string) string {
	t.Helper()
	text, err := fs.ReadFile(repository, page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedBlock.ReplaceAllString(strings.ReplaceAll(string(text), "\r\n", "\n"), "")
}

// anchors returns the anchors that GitHub makes from a page's headings.
func anchors(text string) []string {
	var names []string
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}
