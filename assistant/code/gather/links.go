package gather

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"aiserve/assistant/code/index"
)

// Link is a place in a file that an answer names.
type Link struct {
	Text    string `json:"text"` // as written
	Path    string `json:"path"` // absolute
	Line    int    `json:"line"`
	EndLine int    `json:"endLine"`
}

const (
	maxLinkPlaces    = 1000
	maxLinkPathBytes = 200
)

var linkLines = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:(\d{1,9})(?:[-–](\d{1,9}))?\b`) })

// Links finds each path:line in text that names a real file, the longest first. Models often leave
// out folders, so a name is also looked for among the paths in sent, and then in the index.
func Links(files *index.Snapshot, sent []string, text string) []Link {
	links, found := []Link{}, map[string]string{}
	for _, match := range linkLines().FindAllStringSubmatchIndex(text, maxLinkPlaces) {
		end := match[0]
		from := max(end-maxLinkPathBytes, strings.LastIndexByte(text[:end], '\n')+1)
		// A path may hold spaces and brackets, and Chinese has no spaces, so the longest name that exists wins.
		for start := from; start < end; start++ {
			if !mayStartPath(text, start) {
				continue
			}
			name := text[start:end]
			if _, known := found[name]; !known {
				found[name] = linkTarget(files, sent, name)
			}
			if found[name] != "" {
				link := Link{Text: text[start:match[1]], Path: found[name]}
				link.Line, _ = strconv.Atoi(text[match[2]:match[3]]) // The pattern admits only numbers.
				if match[4] >= 0 {
					link.EndLine, _ = strconv.Atoi(text[match[4]:match[5]])
				}
				link.EndLine = max(link.Line, link.EndLine)
				if !slices.Contains(links, link) {
					links = append(links, link)
				}
				break
			}
		}
	}
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Compare(len(b.Text), len(a.Text)) })
	return links
}

// mayStartPath reports whether an offset is not in the middle of an ASCII word, a path or a character.
func mayStartPath(text string, offset int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:offset])
	return utf8.RuneStart(text[offset]) && (!inWord(before) || before == '=')
}

func linkTarget(files *index.Snapshot, sent []string, name string) string {
	if strings.HasPrefix(strings.ReplaceAll(name, `\`, "/"), "//") {
		return "" // On Windows, even a look at //host/share sends that host the user's name.
	}
	candidates := []string{name}
	for _, path := range sent {
		if strings.HasSuffix(path, "/"+name) {
			candidates = append(candidates, path)
		}
	}
	if !strings.Contains(name, " ") {
		if matches := files.WithSuffix(name); len(matches) == 1 {
			candidates = append(candidates, matches[0])
		}
	}
	for _, candidate := range candidates {
		if !filepath.IsAbs(candidate) {
			candidate = files.Abs(candidate)
		}
		if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() && filepath.IsAbs(candidate) {
			return candidate
		}
	}
	return ""
}
