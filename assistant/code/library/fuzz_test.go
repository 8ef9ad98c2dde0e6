package library

import (
	"slices"
	"strings"
	"testing"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// manifestSeeds has a sample of each kind of manifest. Those that can name a folder name the private one.
var manifestSeeds = map[string]string{
	"go.mod":     "module app\nrequire example.com/lib v1.0.0\nreplace example.com/lib => ../home/private\n",
	"go.work":    "go 1.26\nuse (\n.\n../home/private\n)\n",
	"Cargo.toml": "[package]\nname = \"app\"\n[dependencies]\nlib = { path = \"../home/private\" }\nx = { workspace = true }\n",
	"Cargo.lock": "[[package]]\nname = \"app\"\ndependencies = [\"lib 1.0.0\"]\n[[package]]\nname = \"lib\"\nversion = \"1.0.0\"\nsource = \"git+https://example.com/lib#abcdef012\"\n",
	"pom.xml": "<project><artifactId>a</artifactId><parent><artifactId>a</artifactId><relativePath>.</relativePath></parent><properties><v>${v}${v}</v></properties>" +
		"<dependencies><dependency><groupId>lib</groupId><artifactId>..</artifactId><version>${v}</version></dependency></dependencies></project>",
	"build.gradle":                               `implementation("lib:lib:1.0")`,
	"gradle/libs.versions.toml":                  "[versions]\nv = \"../../../../private\"\n[libraries]\na = \"lib:lib:1\"\nb = { module = \"lib:lib\", version.ref = \"v\" }\n",
	".venv/pyvenv.cfg":                           "home = ../home/private\nversion = 3.12.1\n",
	".venv/lib/python3.12/site-packages/lib.pth": "/nowhere\nimport os\n",
	".venv/lib/python3.12/site-packages/__editable___lib_finder.py": "MAPPING = {'lib': '/nowhere/lib'}\n",
}

func FuzzNoManifestLeadsToAPrivateFolder(f *testing.F) {
	for name, text := range manifestSeeds {
		f.Add(name, text)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		if manifestSeeds[name] == "" {
			return
		}
		w := Make(t, "-- ~/private/go.mod --\nmodule example.com/lib\n-- ~/private/lib.go --\npackage lib\n-- ~/private/src/lib.rs --\n")
		for each, seed := range manifestSeeds {
			w.Write(each, seed)
		}
		w.Write(name, text)
		view := w.View()
		view.Libraries = &workspace.LibraryAccess{
			Getenv:       func(string) string { return "" },
			TrustedLinks: func() []string { return nil },
			OpenProject: func(root string) (*workspace.View, error) {
				return workspace.NewView(w.Editor(), root, w.Home, nil), nil
			},
		}
		set := New(view, func(base string) []string { return []string{base} })
		found := slices.Concat(set.JavaPackage("A.java", "lib"), slices.Collect(set.PythonPath("a.py")), []string{
			set.GoPackage("a.go", "example.com/lib"), set.Crate("src/lib.rs", "src/lib.rs", "lib"), set.PythonStandard(),
			set.NameOf(w.Path("~/private/lib.go")), set.NameOf(w.Path("~/private/src/lib.rs")),
		})
		for _, each := range found {
			// The only folder outside the root is the private one, so no path there may open.
			if _, err := set.Open(each); err == nil && strings.HasPrefix(each, workspace.LibraryPrefix) {
				t.Errorf("%s leads to %s", name, each)
			}
		}
	})
}
