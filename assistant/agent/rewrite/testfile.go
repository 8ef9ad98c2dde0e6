package rewrite

import (
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// testFolders are the usual names of a folder that holds tests apart from their code.
var testFolders = []string{"__tests__", "tests", "test", "spec"}

// testFileFor returns where the tests of a file go. The project's own habit comes before the language's convention.
func testFileFor(files *index.Snapshot, language *extractors.Language, name string) string {
	conventional := language.TestFile(name)
	dir, base := path.Dir(conventional), path.Base(conventional)
	// Go tests a package from inside its folder, and a convention that names another folder has decided already.
	if language.Modules == extractors.GoModules || dir != path.Dir(name) || files.IsFile(conventional) {
		return conventional
	}
	folders := testFoldersFor(dir)
	if i := slices.IndexFunc(folders, func(folder string) bool { return files.IsFile(path.Join(folder, base)) }); i >= 0 {
		return path.Join(folders[i], base)
	}
	for _, folder := range slices.Insert(folders, 0, dir) {
		if files.IsFolder(folder) && slices.ContainsFunc(files.Folder(folder), func(file *index.File) bool {
			return language.Related(file.Language) && index.IsTest(path.Base(file.Path))
		}) {
			return path.Join(folder, base)
		}
	}
	return conventional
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
