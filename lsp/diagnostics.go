package lsp

import "aiserve/assistant/workspace"

type diagnosticsParams struct {
	Files []workspace.Report `json:"files"`
}

// didChangeDiagnostics takes what the editor's other servers have found, which LSP itself never passes on.
func (s *server) didChangeDiagnostics(params diagnosticsParams) {
	editor := s.editor()
	editor.Reports = editor.Reports.With(params.Files)
	s.setEditor(editor)
}
