package index

import (
	"strings"

	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// FetchMentioning asks an editor that cannot list its buffers for each file of code that holds name.
// From then on the snapshot has their unsaved text. It is for work that will change those files.
func (s *Snapshot) FetchMentioning(name string) {
	if s.Fetch == nil {
		return
	}
	s.CatchUp()
	for _, file := range Mentioning(s.Files(), name) {
		if text, _ := s.Text(file.Path); file.Language == nil || !strings.Contains(text, name) || s.ctx.Err() != nil {
			continue
		}
		if document := s.FetchBuffer(file.Path); document != nil && document.Unsaved() {
			words := scan([]byte(workspace.Decode(document.Text)), file.Language)
			s.unsavedFiles()[file.Path] = &File{Path: file.Path, Language: extractors.ForPath(file.Path), words: words}
			delete(s.sources, file.Path)
			s.files = nil
		}
	}
}
