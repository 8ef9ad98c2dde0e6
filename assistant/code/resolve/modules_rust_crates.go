package resolve

import (
	"path"

	"aiserve/assistant/code/index"
)

// installedCrate returns the root file of the library that source knows by a name, or "".
func (c *rustCrates) installedCrate(source *index.Source, name string) string {
	libraries := c.files.Libraries()
	if libraries == nil {
		return ""
	}
	file := libraries.Crate(source.Path, c.resolver.dependent(c.absPath(source.Path)), name)
	if isStandard := name == "std" || name == "core" || name == "alloc"; isStandard && c.resolver.standard && libraries.RustStandard() != "" {
		file = path.Join(libraries.RustStandard(), name, "src/lib.rs")
	}
	if file == "" {
		return ""
	}
	return c.absPath(file)
}

func (c *rustCrates) extent(m *module) string {
	if folder := rustFolder(m.file); c.isFolder(folder) {
		return folder
	}
	return m.file
}
