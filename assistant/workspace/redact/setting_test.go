package redact

import (
	"encoding/base64"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	. "aiserve/assistant/workspace/workspacetest"
)

// forEachSample calls check in a subtest for each text of an archive.
func forEachSample(t *testing.T, archive string, check func(t *testing.T, text string)) {
	t.Helper()
	samples, err := txtar.ParseFile("testdata/" + archive)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range samples.Files {
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			texts := []string{string(file.Data)}
			if strings.HasPrefix(file.Name, "lines") {
				texts = strings.Split(strings.TrimSuffix(texts[0], "\n"), "\n")
			}
			for _, text := range texts {
				check(t, text)
				check(t, strings.ReplaceAll(text+"\n", "\n", "\r\n"))
			}
		})
	}
}

func TestOrdinaryPasswordsAreMaskedInSettings(t *testing.T) {
	t.Parallel()
	forEachSample(t, "passwords.txtar", func(t *testing.T, text string) {
		for _, password := range []string{"OrangeTigerMoon", "dragonflyer", "Quail.8841", "blue-heron", "Summer2024!", "walnut", "73914628"} {
			masks(t, text, password)
		}
	})
}

func TestPasswordsThatLookLikeNamesAreMaskedInSettings(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"POSTGRES_PASSWORD: §", "user: app\npassword: §", "db.password=§", `{"password":"§"}`, "Server=db;Password=§;"} {
		for _, password := range []string{"mypasswordwalnut", "red_fox_den", "Pa$$wurd", "TIGERLILY", "orange.tiger", "grüneWiese"} {
			masks(t, text, password)
		}
	}
}

func TestWhatOnlyLooksLikeASettingIsLeftAlone(t *testing.T) {
	t.Parallel()
	forEachSample(t, "ordinary.txtar", func(t *testing.T, text string) { Equal(t, New(nil).Mask(text), text) })
}

func TestAnExcerptOfASecretIsMasked(t *testing.T) {
	t.Parallel()
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	masks(t, "data:\n  anything: §\n", encode("walnut tree"))
	masks(t, "+  DATABASE_URL: §\n", encode("postgres://app:walnut7@db/shop"))

	masker := New(nil)
	masker.Learn("kind: Secret\nstringData:\n  anything: dragonflyer\n")
	Lacks(t, masker.Mask("  anything: dragonflyer"), "dragonflyer")
}

func TestAPasswordIsMaskedElsewhereUnlessItIsAlsoAName(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings, password string
		recurs             bool
	}{
		"chosen":           {"DB_PASSWORD: §\n", "dragonflyer", true},
		"a common default": {"DB_PASSWORD: §\n", "postgres", false},
		"the project":      {"DB_NAME: §\nDB_PASSWORD: §\n", "bookstoreapp", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			masker := New(nil)
			masker.Mask(strings.ReplaceAll(c.settings, "§", c.password))
			Equal(t, masker.Mask("see "+c.password) != "see "+c.password, c.recurs)
		})
	}
}
