"""Drives aiserve with pytest-lsp, once with the capabilities that each editor sends.

Its library checks every message against the protocol's types, and does the position arithmetic.
client_test.go runs this, with a model that always answers with the same code block.
"""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import pytest
import pytest_asyncio
import pytest_lsp
from lsprotocol import types
from lsprotocol.converters import get_converter
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcMethodNotFound
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument, Workspace

pytestmark = [pytest.mark.asyncio, pytest.mark.filterwarnings("error::pytest_lsp.LspSpecificationWarning")]

EDITORS = sorted((Path(__file__).parent / "capabilities").glob("*.json"))
BEFORE = 'def total(items):\n    sign = "😀价"; return old(items)\n'
ANSWER = "fresh(items)"


class Editor:
    """A client with one file open. It applies edits and says yes to every question."""

    def __init__(self, source: Path, capabilities: types.ClientCapabilities) -> None:
        self.uri, self.capabilities = source.as_uri(), capabilities
        self.takes_edits = bool(capabilities.workspace.apply_edit)
        self.client = pytest_lsp.make_test_lsp_client()
        # lsprotocol takes any action that has a command for a bare Command.
        converter = self.client.protocol._converter
        converter.register_structure_hook(types.Command | types.CodeAction, lambda raw, _: converter.structure(raw, types.CodeAction))
        self.client.feature(types.WORKSPACE_APPLY_EDIT)(lambda params: self.apply(params.edit))
        self.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: params.actions[0])

    async def start(self, root: Path) -> None:
        await self.client.start_io(os.environ["FAULTS_PROGRAM"], "--stdio")
        result = await self.client.initialize_session(types.InitializeParams(self.capabilities, root_uri=root.as_uri()))
        offered = self.capabilities.general and self.capabilities.general.position_encodings
        assert result.capabilities.position_encoding in (offered or ["utf-16"])
        self.commands = result.capabilities.execute_command_provider.commands
        self.buffers = Workspace(root.as_uri(), position_encoding=result.capabilities.position_encoding)
        self.open(self.uri)

    def open(self, uri: str) -> TextDocument:
        if not any(document.path == to_fs_path(uri) for document in self.buffers.text_documents.values()):
            item = types.TextDocumentItem(uri, "python", 1, Path(to_fs_path(uri)).read_text())
            self.buffers.put_text_document(item)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return self.buffers.get_text_document(uri)

    def apply(self, edit: types.WorkspaceEdit) -> types.ApplyWorkspaceEditResult:
        assert self.takes_edits
        changes = dict(edit.changes or {})
        for change in edit.document_changes or []:
            assert self.capabilities.workspace.workspace_edit.document_changes
            assert change.text_document.version == self.open(change.text_document.uri).version
            changes[change.text_document.uri] = change.edits
        for uri, edits in changes.items():
            version = types.VersionedTextDocumentIdentifier(self.open(uri).version + 1, uri)
            events = [types.TextDocumentContentChangePartial(each.range, each.new_text) for each in reversed(edits)]
            for event in events:
                self.buffers.update_text_document(version, event)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(version, events))
        return types.ApplyWorkspaceEditResult(applied=True)

    def place(self, text: str) -> types.Range:
        """Where text stands in the file's second line."""
        codec, line = self.open(self.uri).position_codec, BEFORE.splitlines()[1]
        start = codec.client_num_units(line[: line.index(text)])
        return types.Range(types.Position(1, start), types.Position(1, start + codec.client_num_units(text)))

    async def run(self, title: str, uri: str, where: types.Range, problems: list[types.Diagnostic]) -> None:
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri), where, types.CodeActionContext(problems))
        actions = await self.client.text_document_code_action_async(params)
        assert all(action.command.command in self.commands for action in actions)
        command = next(action.command for action in actions if action.title.startswith(f"Ask AI: {title}"))
        await self.client.workspace_execute_command_async(types.ExecuteCommandParams(command.command, command.arguments))

    def answer(self) -> str:
        if not self.client.shown_documents:
            return ""
        uri = self.client.shown_documents[-1].uri
        return self.open(uri).source if self.takes_edits else Path(to_fs_path(uri)).read_text()

    async def until(self, condition: Callable[[], bool]) -> None:
        async with asyncio.timeout(30):
            while not condition():
                assert self.client.error is None
                await asyncio.sleep(0.01)

    def progress_has_ended(self) -> bool:
        return all(reports and (reports[0].kind, reports[-1].kind) == ("begin", "end") for reports in self.client.progress_reports.values())


@pytest_asyncio.fixture(params=EDITORS, ids=lambda path: path.stem)
async def editor(request: pytest.FixtureRequest, tmp_path: Path) -> AsyncIterator[Editor]:
    source = tmp_path / "my shop" / "价格.py"
    source.parent.mkdir()
    source.write_text(BEFORE)
    editor = Editor(source, get_converter().structure(json.loads(request.param.read_text())["capabilities"], types.ClientCapabilities))
    await editor.start(source.parent)
    yield editor
    await editor.until(editor.progress_has_ended)
    await editor.client.shutdown_session()
    await editor.client.stop()
    assert editor.client.error is None
    assert [message for message in editor.client.messages if message.type == types.MessageType.Error] == []


async def test_an_answer_arrives_and_takes_a_follow_up(editor: Editor) -> None:
    await editor.run("Explain", editor.uri, editor.place("old"), [])
    await editor.until(lambda: "scripted*" in editor.answer())
    assert ANSWER in editor.answer()
    if editor.takes_edits:
        uri, end = editor.client.shown_documents[-1].uri, types.Position(editor.answer().count("\n"), 0)
        editor.apply(types.WorkspaceEdit({uri: [types.TextEdit(types.Range(end, end), "why 😀?")]}))
        await editor.run("Send", uri, types.Range(end, end), [])
        await editor.until(lambda: editor.answer().count("scripted*") == 2)
        assert (editor.answer().count("why 😀?"), editor.answer().count(ANSWER)) == (1, 2)


async def test_a_rewrite_lands_on_the_selection(editor: Editor) -> None:
    location = {"uri": editor.uri, "range": editor.place("old(items)")}
    await editor.client.workspace_execute_command_async(types.ExecuteCommandParams("aiserve.ask", [{"text": "/edit renew it", "location": location}]))
    await editor.until(lambda: "scripted*" in editor.answer())
    if editor.takes_edits:
        assert editor.open(editor.uri).source == BEFORE.replace("old(items)", ANSWER)
    else:
        assert "this editor takes no edits" in editor.answer()


async def test_a_problem_has_a_quick_fix(editor: Editor) -> None:
    problem = types.Diagnostic(editor.place("old"), "old is undefined", code=7, source="lint", data={"any": ["thing"]})
    await editor.run("Fix", editor.uri, problem.range, [problem])
    await editor.until(lambda: "scripted*" in editor.answer())


async def test_inline_completion_inserts_at_the_cursor(editor: Editor) -> None:
    cursor = editor.place("(items)").end
    context = types.InlineCompletionContext(types.InlineCompletionTriggerKind.Invoked)
    result = await editor.client.text_document_inline_completion_async(types.InlineCompletionParams(context, types.TextDocumentIdentifier(editor.uri), cursor))
    assert [(item.insert_text, item.range) for item in result.items] == [(ANSWER, types.Range(cursor, cursor))]


async def test_what_is_not_offered_is_refused_with_the_right_code(editor: Editor) -> None:
    editor.client.set_trace(types.SetTraceParams(types.TraceValue.Verbose))
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
    with pytest.raises(JsonRpcMethodNotFound):
        await editor.client.text_document_hover_async(types.HoverParams(types.TextDocumentIdentifier(editor.uri), types.Position(0, 0)))
    with pytest.raises(JsonRpcInvalidParams):
        await editor.client.workspace_execute_command_async(types.ExecuteCommandParams("aiserve.nothing"))
