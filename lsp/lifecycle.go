package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"aiserve/assistant/workspace"
)

// initializeParams holds only what aiserve uses, so that an editor's mistake elsewhere in its
// capabilities cannot keep the server from starting.
type initializeParams struct {
	RootURI          string   `json:"rootUri"`
	RootPath         string   `json:"rootPath"`
	WorkspaceFolders []folder `json:"workspaceFolders"`
	Options          any      `json:"initializationOptions"`
	Capabilities     struct {
		General struct {
			PositionEncodings []workspace.Encoding `json:"positionEncodings"`
		} `json:"general"`
		Experimental any `json:"experimental"`
		Window       struct {
			WorkDoneProgress bool `json:"workDoneProgress"`
		} `json:"window"`
		Workspace struct {
			ApplyEdit     *bool `json:"applyEdit"`
			WorkspaceEdit struct {
				DocumentChanges    bool     `json:"documentChanges"`
				ResourceOperations []string `json:"resourceOperations"`
			} `json:"workspaceEdit"`
		} `json:"workspace"`
	} `json:"capabilities"`
}

type folder struct {
	URI string `json:"uri"`
}

func (s *server) initialize(params initializeParams) (any, error) {
	capabilities := params.Capabilities
	edits := capabilities.Workspace.ApplyEdit
	experimental, _ := capabilities.Experimental.(map[string]any)
	s.client = client{
		saves: experimental["aiserveSave"] == true,
		conn:  s.conn, showsProgress: capabilities.Window.WorkDoneProgress, appliesEdits: edits == nil || *edits,
		checksVersions: capabilities.Workspace.WorkspaceEdit.DocumentChanges,
		createsFiles:   slices.Contains(capabilities.Workspace.WorkspaceEdit.ResourceOperations, "create"),
	}
	editor := s.editor()
	for _, encoding := range slices.Backward(capabilities.General.PositionEncodings) {
		if encoding == workspace.UTF8 || encoding == workspace.UTF16 || encoding == workspace.UTF32 {
			editor.Encoding = encoding
		}
	}
	folders := params.WorkspaceFolders
	if len(folders) == 0 && params.RootURI != "" {
		folders = []folder{{params.RootURI}}
	} else if len(folders) == 0 && params.RootPath != "" {
		folders = []folder{{workspace.URIOf(params.RootPath)}}
	}
	s.setEditor(s.withFolders(editor, folders, nil))
	s.applySettings(params.Options, true)
	s.phase.Store(serving)

	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "aiserve", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: protocol.PositionEncodingKind(editor.Encoding),
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true),
			},
			InlineCompletionProvider: protocol.Boolean(true),
			CodeActionProvider:       protocol.Boolean(true),
			ExecuteCommandProvider:   protocol.ExecuteCommandOptions{Commands: []string{sendCommand, stopCommand, resumeCommand, askCommand, chooseCommand}},
			Workspace: &protocol.WorkspaceOptions{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
				Supported: new(true), ChangeNotifications: protocol.Boolean(true),
			}},
		},
	}, nil
}

func (s *server) initialized(struct{}) { s.index() }

func (s *server) index() {
	editor := s.editor()
	s.conn.Go(func(context.Context) { s.assistant.Index(editor) })
}

func (s *server) shutdown(struct{}) {
	s.phase.Store(shutDown)
	s.answers.stopAll()
}

func (s *server) exit(struct{}) {
	if s.phase.Load() != shutDown {
		s.phase.Store(exitedEarly)
	}
	s.conn.Stop()
}

type foldersParams struct {
	Event struct {
		Added   []folder `json:"added"`
		Removed []folder `json:"removed"`
	} `json:"event"`
}

func (s *server) didChangeFolders(params foldersParams) {
	s.setEditor(s.withFolders(s.editor(), params.Event.Added, params.Event.Removed))
	s.index()
}

func (s *server) withFolders(editor workspace.Editor, added, removed []folder) workspace.Editor {
	editor.Roots = slices.DeleteFunc(slices.Clone(editor.Roots), func(root string) bool {
		return slices.ContainsFunc(removed, func(f folder) bool { return workspace.KeyOf(f.URI) == root })
	})
	for _, each := range added {
		root := workspace.KeyOf(each.URI)
		// Some editors take an answer document's folder for a project.
		if workspace.PathOf(each.URI) != "" && !s.inState(root) && !slices.Contains(editor.Roots, root) {
			editor.Roots = append(editor.Roots, root)
		}
	}
	return editor
}

type configurationParams struct {
	Settings any `json:"settings"`
}

func (s *server) didChangeConfiguration(params configurationParams) {
	s.applySettings(params.Settings, false)
}

// applySettings takes the "aiserve" section. Initialization options are meant for this server
// alone, so there the section's name may be left out.
func (s *server) applySettings(settings any, ours bool) {
	all, _ := settings.(map[string]any)
	if section, ok := all["aiserve"].(map[string]any); ok {
		s.assistant.SetEditorSettings(section)
	} else if ours {
		s.assistant.SetEditorSettings(all)
	}
}
