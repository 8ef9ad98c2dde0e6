package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

const gitIgnore, ownIgnore = ".gitignore", ".aiserveignore"

// IgnoreFileError is why a folder's files are withheld when its rules cannot be read.
type IgnoreFileError struct {
	File string // from the root if it is inside, else in full
	Err  error
	kind error // ErrGitIgnored or ErrPrivate
}

func (e *IgnoreFileError) Error() string {
	return fmt.Sprintf("the ignore rules in %s cannot be read (%v), so the files that they could cover are withheld", e.File, e.Err)
}

// Unwrap returns the reason that the rules would have given.
func (e *IgnoreFileError) Unwrap() error { return e.kind }

// IgnoreFileNotices tells the user of the unreadable ignore files that this view has met so far.
func (v *View) IgnoreFileNotices() (notices []string) {
	v.rulesIn(".")
	for message := range v.unreadable.Range {
		notices = append(notices, fmt.Sprintf("Some files cannot be sent: %s.", message))
	}
	slices.Sort(notices)
	return notices
}

// refuseIgnoreFile records that a file of rules cannot be read, and returns the reason to withhold by.
func (v *View) refuseIgnoreFile(file string, err, kind error) error {
	if name, inside := Relative(v.Root, file); inside {
		file = name
	}
	refusal := &IgnoreFileError{File: file, Err: err, kind: kind}
	v.unreadable.Store(refusal.Error(), true)
	return refusal
}

// readGitPatterns reads one of git's lists, as bytes. A missing file has no patterns.
func readGitPatterns(file, prefix string, foldCase bool) ([]pattern, error) {
	raw, linked, err := readIgnoreFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	d := dialect{bytewise: true, foldCase: foldCase}
	patterns := parsePatterns(raw, prefix, d)
	// Git makes no sense of UTF-16, and does not follow a .gitignore that is a link. The user
	// meant such a list all the same, so it may withhold more than git does, but never less.
	isNegated := func(p pattern) bool { return p.negated }
	if linked && strings.HasSuffix(file, string(os.PathSeparator)+gitIgnore) {
		patterns = slices.DeleteFunc(patterns, isNegated)
	}
	if IsUTF16([]byte(raw)) {
		patterns = append(slices.DeleteFunc(parsePatterns(Decode(raw), prefix, d), isNegated), patterns...)
	}
	return patterns, err
}

// readOwnPatterns reads an .aiserveignore. It refuses one with a pattern that did not survive
// decoding, since that pattern would match nothing.
func readOwnPatterns(file, prefix string) ([]pattern, error) {
	raw, _, err := readIgnoreFile(file)
	if err != nil {
		return nil, err
	}
	if IsUTF16([]byte(raw)) && strings.HasSuffix(raw, "\n") && !strings.HasSuffix(raw, "\x00\n") {
		return nil, errors.New("it starts as UTF-16 and ends in another encoding; save it as UTF-8")
	}
	lines := strings.Split(Decode(raw), "\n")
	for i, line := range lines {
		if strings.Contains(line, "\x00") || !strings.HasPrefix(line, "#") && strings.Contains(line, replacement) {
			return nil, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", i+1)
		}
	}
	return parseOwnPatterns(lines, prefix), nil
}

// parseOwnPatterns forgives what cannot be seen in an editor: a tab at the end of a line, and
// the byte-order mark of a list that was appended to another.
func parseOwnPatterns(lines []string, prefix string) (patterns []pattern) {
	for _, line := range lines {
		patterns = append(patterns, parsePatterns(strings.TrimRight(line, "\t"), prefix, ownDialect)...)
	}
	return patterns
}

// readIgnoreFile returns no text and no error where there is no list. Only a link that leads
// nowhere gives fs.ErrNotExist.
func readIgnoreFile(file string) (raw string, linked bool, err error) {
	info, _ := os.Lstat(file) // most folders have no such file
	if info == nil || info.IsDir() || RealPath(file) == os.DevNull {
		return "", false, nil
	}
	var content bytes.Buffer
	err = readInto(&content, file)
	return content.String(), info.Mode()&fs.ModeSymlink != 0, err
}
