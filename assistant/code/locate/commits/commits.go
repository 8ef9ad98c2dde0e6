// Package commits makes tasks from a repository's history, to fit and to measure package locate.
// It is no part of the aiserve program.
package commits

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Task is the subject of a commit that changed one or two source files.
type Task struct {
	Subject string
	commit  string
	files   []string
	lines   []string // the distinctive lines that show where the commit worked, without white space
}

// FoundIn reports whether a text has one of the task's lines.
func (t Task) FoundIn(text string) bool {
	text = squeeze(text)
	return slices.ContainsFunc(t.lines, func(line string) bool { return strings.Contains(text, line) })
}

// Findable reports whether the task has any lines.
func (t Task) Findable() bool { return len(t.lines) > 0 }

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// Repository is a clone with Go, Python or TypeScript in it.
type Repository struct {
	Texts map[string]string // its code and Markdown, by path

	root   string
	copies map[string]int                 // how often each line occurs
	blames map[string]map[string][]string // the distinctive lines, by path and commit
}

var (
	notSource   = regexp.MustCompile(`\.md$|_test\.go$|\.test\.ts$|(^|/)(tests?|benchmarks|runtime-tests)/`)
	pullRequest = regexp.MustCompile(`\s*\(#\d+\)`)
	blamedLine  = regexp.MustCompile(`(?ms)^([0-9a-f]{40}) .*?\n\t([^\n]*)`)
)

// Open reads a clone's files.
func Open(root string) (*Repository, error) {
	r := &Repository{Texts: map[string]string{}, root: root, copies: map[string]int{}, blames: map[string]map[string][]string{}}
	names, err := git(r.root, "ls-files", "-z", "*.go", "*.py", "*.ts", "*.md")
	for name := range strings.SplitSeq(names, "\x00") {
		if text, err := os.ReadFile(filepath.Join(root, name)); err == nil {
			r.Texts[name] = string(text)
			for line := range strings.Lines(string(text)) {
				r.copies[squeeze(line)]++
			}
		}
	}
	return r, err
}

// Tasks returns up to limit tasks, from ten times as many of the latest commits. A task's lines are
// those that its commit wrote and that are still there.
func (r *Repository) Tasks(limit int) (tasks []Task, err error) {
	const minWords, maxFiles = 5, 2
	log, err := git(r.root, "log", "--no-merges", fmt.Sprint(-10*limit), "--format=%x00%H %s", "--name-only")
	if err != nil {
		return nil, err
	}
	for _, entry := range strings.Split(log, "\x00")[1:] {
		lines := strings.Split(entry, "\n")
		commit, subject, _ := strings.Cut(lines[0], " ")
		names := slices.DeleteFunc(lines[1:], func(name string) bool { return r.Texts[name] == "" || notSource.MatchString(name) })
		if len(names) > maxFiles || len(strings.Fields(subject)) < minWords || len(tasks) == limit {
			continue
		}
		task := Task{Subject: pullRequest.ReplaceAllString(subject, ""), commit: commit, files: names}
		for _, name := range names {
			byCommit, err := r.blame(name)
			if err != nil {
				return nil, err
			}
			task.lines = append(task.lines, byCommit[commit]...)
		}
		if task.Findable() {
			tasks = append(tasks, task)
		}
	}
	return tasks, nil
}

// blame groups a file's distinctive lines by the commit that wrote them.
func (r *Repository) blame(name string) (map[string][]string, error) {
	if r.blames[name] != nil {
		return r.blames[name], nil
	}
	blame, err := git(r.root, "blame", "--porcelain", "--", name)
	r.blames[name] = map[string][]string{}
	for _, match := range blamedLine.FindAllStringSubmatch(blame, -1) {
		if line := squeeze(match[2]); r.distinctive(line) {
			r.blames[name][match[1]] = append(r.blames[name][match[1]], line)
		}
	}
	return r.blames[name], err
}

func (r *Repository) distinctive(line string) bool {
	const shortest = 15
	return len(line) >= shortest && r.copies[line] == 1
}

// Rewind checks out the parent of a task's commit in a scratch clone. It returns the task as it stood
// then: its lines are those that the commit was to change, and the two on each side of a change.
func Rewind(scratch string, task Task) (*Repository, Task, error) {
	if _, err := git(scratch, "checkout", "--quiet", "--force", "--detach", task.commit+"^"); err != nil {
		return nil, task, err
	}
	r, err := Open(scratch)
	if err != nil {
		return nil, task, err
	}
	diff, err := git(scratch, append([]string{"diff", "--no-ext-diff", "--no-color", "--unified=2", "HEAD", task.commit, "--"}, task.files...)...)
	task.lines = nil
	for line := range strings.Lines(diff) {
		if old := squeeze(line[1:]); (line[0] == '-' || line[0] == ' ') && r.distinctive(old) {
			task.lines = append(task.lines, old)
		}
	}
	return r, task, err
}

func git(root string, arguments ...string) (string, error) {
	out, err := exec.Command("git", append([]string{"-C", root}, arguments...)...).Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %w", arguments[0], root, err)
	}
	return string(out), nil
}
