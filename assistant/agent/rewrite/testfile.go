package rewrite

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// testFolders are the usual names of a folder that holds tests apart from their code.
var testFolders = []string{"__tests__", "tests", "test", "spec"}

// testName splits the name of a test file into a prefix, what it tests, and a suffix.
var testName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(test[_-])(.+)|(.+?)([._-](?:test|spec)s?|Tests?|Spec))\.\w+$`)
})

// testFile is a file that is named after the code that it tests.
type testFile struct{ path, prefix, subject, suffix string }

// testFileFor returns where the tests of a file go. The project's own habit comes before the language's convention.
func testFileFor(files *index.Snapshot, language *extractors.Language, name string) string {
	conventional, dir := language.TestFile(name), path.Dir(name)
	// Go tests a package from inside its folder, and a convention that names another folder has decided already.
	if language.Modules == extractors.GoModules || path.Dir(conventional) != dir || files.IsFile(conventional) {
		return conventional
	}
	subject, tests, folders := subjectOf(name), testFilesOf(files, language), slices.Insert(testFoldersFor(dir), 0, dir)
	own := slices.DeleteFunc(slices.Clone(tests), func(test testFile) bool { return strings.TrimLeft(test.subject, "_") != subject })
	if test, found := nearestOf(own, folders); found {
		return test.path
	}
	// A project may sort its tests into folders of their own, as in tests/client/test_client.py.
	if len(own) == 1 && isAbout(files, own[0].path, name) && slices.ContainsFunc(folders[1:], func(folder string) bool { return strings.HasPrefix(own[0].path, folder+"/") }) {
		return own[0].path
	}
	if sibling, found := nearestOf(tests, folders); found {
		return path.Join(path.Dir(sibling.path), sibling.prefix+subject+sibling.suffix+path.Ext(conventional))
	}
	return conventional
}

// subjectOf is the name by which tests know a file. The underscore of a private module is no part of it.
func subjectOf(name string) string {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	if stem == "__init__" && path.Dir(name) != "." {
		stem = path.Base(path.Dir(name))
	}
	return cmp.Or(strings.Trim(stem, "_"), stem)
}

// isAbout tells a file's tests from those of a namesake: they name its package, and no other file could be meant.
func isAbout(files *index.Snapshot, tests, name string) bool {
	text, _ := files.Read(tests) // Tests that cannot be read name nothing.
	unique := path.Base(name) == "__init__.py" || len(files.WithSuffix(path.Base(name))) <= 1
	return unique && path.Dir(name) != "." && strings.Contains(text, path.Base(path.Dir(name)))
}

func testFilesOf(files *index.Snapshot, language *extractors.Language) (tests []testFile) {
	for _, file := range files.Files() {
		if language.Related(file.Language) && index.IsTest(path.Base(file.Path)) {
			if parts := testName().FindStringSubmatch(path.Base(file.Path)); parts != nil {
				tests = append(tests, testFile{file.Path, parts[1], parts[2] + parts[3], parts[4]})
			}
		}
	}
	return tests
}

// nearestOf returns a test from the first of the folders that has one.
func nearestOf(tests []testFile, folders []string) (testFile, bool) {
	for _, folder := range folders {
		if i := slices.IndexFunc(tests, func(test testFile) bool { return path.Dir(test.path) == folder }); i >= 0 {
			return tests[i], true
		}
	}
	return testFile{}, false
}

// testFoldersFor lists the folders that could hold the tests of the code in dir, nearest first.
// For src/app, they include src/app/tests, src/tests/app, tests/src/app, tests/app and tests.
func testFoldersFor(dir string) (folders []string) {
	parts := slices.DeleteFunc(strings.Split(dir, "/"), func(part string) bool { return part == "." })
	for above := len(parts); above >= 0; above-- {
		for mirrored := above; mirrored <= len(parts); mirrored++ {
			for _, name := range testFolders {
				folders = append(folders, path.Join(path.Join(parts[:above]...), name, path.Join(parts[mirrored:]...)))
			}
		}
	}
	return folders
}
