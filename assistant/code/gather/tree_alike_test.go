package gather

import (
	"strings"
	"testing"

	"aiserve/assistant/code/index"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestMapFoldsSiblingsThatRepeatEachOther(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- locale/en/messages/help.po --\n")
	for name := range strings.FieldsSeq("ar de en es fi fr it ja nl pl") {
		w.Write("locale/"+name+"/messages/app.po", "text")
		w.Write("packages/"+name+"/package.json", "{}")
		w.Write("packages/"+name+"/"+name+".ts", "export {}")
	}
	var files index.Index
	t.Cleanup(files.Close)
	g := &gatherer{files: files.Snapshot(t.Context(), w.View())}
	tree := g.treeOf(g.files.Files(), ".", 2000)
	Contains(t, tree, "locale/*/: de/ es/ fi/ fr/ it/ ja/ nl/ pl/\n", "locale/ar/messages/: app.po", "locale/en/messages/: ", "packages/de/: ", "packages/pl/: ")
	Lacks(t, tree, "locale/de/", "packages/*")
}
