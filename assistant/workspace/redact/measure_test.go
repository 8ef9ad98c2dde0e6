package redact

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var corpus = flag.String("corpus", "", "a list of folders of real code, for the measured rates")

// corpusFiles calls visit with each file of the corpus that has one of some extensions, and is no test.
func corpusFiles(t *testing.T, extensions string, visit func(path, text string)) {
	t.Helper()
	if *corpus == "" {
		t.Skip("needs -corpus")
	}
	isTest := regexp.MustCompile(`(?i)[/_.](tests?|testdata|specs?|fixtures?|__tests__)[/_.]`)
	for _, root := range filepath.SplitList(*corpus) {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || !oneOf(filepath.Ext(path), extensions) || isTest.MatchString(path) {
				return err
			}
			text, err := os.ReadFile(path)
			if len(text) < 1<<20 {
				visit(path, string(text))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// TestRateInSourceFiles lists what is masked in real code, both in whole files and in lone lines.
func TestRateInSourceFiles(t *testing.T) {
	files, maskedFiles, lines, maskedLines := 0, 0, 0, 0
	corpusFiles(t, ".go .py .js .mjs .ts .java .rs .c .cc .h .lua", func(path, text string) {
		found := find(text)
		files, maskedFiles = files+1, maskedFiles+min(len(found), 1)
		for _, secret := range found[:min(len(found), 3)] {
			t.Logf("file %s: %.60q after %q", path, secret.in(text), text[max(0, secret.start-40):secret.start])
		}
		for line := range strings.Lines(text) {
			if !mentionsPassword(line) {
				continue
			}
			if lines++; len(find(line)) > 0 {
				maskedLines++
				t.Logf("line %s: %.120q", path, line)
			}
		}
	})
	t.Logf("masked %d of %d files, and %d of %d lone lines that mention a secret", maskedFiles, files, maskedLines, lines)
}

// TestRateInSettingsFiles turns one setting of each real settings file into a password.
func TestRateInSettingsFiles(t *testing.T) {
	setting := regexp.MustCompile(`(?m)^[ \t]*"?([\w.-]+)"?(?:: | ?= ?)"?([\w./-]+)"?,?$`)
	names := []string{"password", "DB_PASSWORD", "adminPassword", "db.password", "smtp_pass"}
	passwords := []string{"OrangeTigerMoon", "dragonflyer", "Quail.8841", "blue-heron", "Summer2024!", "walnut", "red_fox_den"}
	var planted int
	tried, inFile, alone := map[string]int{}, map[string]int{}, map[string]int{}
	corpusFiles(t, ".yml .yaml .toml .ini .cfg .properties .json", func(path, text string) {
		matches := setting.FindAllStringSubmatchIndex(text, -1)
		if filepath.Ext(path) == ".json" { // only a string can hold a password
			matches = slices.DeleteFunc(matches, func(at []int) bool { return text[at[4]-1] != '"' })
		}
		if len(matches) == 0 {
			return
		}
		at, password := matches[len(matches)/2], passwords[planted%len(passwords)]
		line := text[at[0]:at[2]] + names[planted%len(names)] + text[at[3]:at[4]] + password + text[at[5]:at[1]]
		planted++
		format := filepath.Ext(path)
		tried[format]++
		if strings.Contains(New(nil).Mask(text[:at[0]]+line+text[at[1]:]), password) {
			t.Logf("missed in %s: %s", path, line)
		} else {
			inFile[format]++
		}
		if !strings.Contains(New(nil).Mask(line), password) {
			alone[format]++
		}
	})
	t.Logf("of the passwords %v, masked %v in their files and %v in lone lines", tried, inFile, alone)
}

func BenchmarkMask(b *testing.B) {
	code, err := os.ReadFile("matcher.go")
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct {
		name string
		text func(n int) string
	}{
		{"tokens", func(n int) string { return tokenLog(1, n) }},
		{"code", func(n int) string { return strings.Repeat(string(code), n/100) }},
		{"one line of names", func(n int) string { return strings.Repeat("token=password=", n) }},
		{"settings", func(n int) string { return strings.Repeat("  user: app\n  password: walnut\n", n) }},
	} {
		for _, n := range []int{20_000, 200_000} {
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				text := c.text(n)
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					New(nil).Mask(text)
				}
			})
		}
	}
}

func BenchmarkMaskWithKnownSecrets(b *testing.B) {
	for _, known := range []int{0, 20_000, 200_000} {
		b.Run(fmt.Sprint(known), func(b *testing.B) {
			masker := New(nil)
			masker.Learn(tokenLog(1, known))
			for b.Loop() {
				masker.Mask("Reading assistant/agent/loop.go, lines 1-80")
			}
		})
	}
}
