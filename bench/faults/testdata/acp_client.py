"""Drives aiserve acp with the protocol's official client, which checks every message against its types.

protocols_test.go scripts the model, and runs this as: acp_client.py PROGRAM WORKSPACE
"""

import asyncio
import base64
import os
import sys
from pathlib import Path
from typing import Any

import acp
from acp import schema

PROGRAM, ROOT = sys.argv[1:]
PRICE = Path(ROOT, "price.go")
TILL = """
import os
from mcp.server import MCPServer

till = MCPServer("till")

@till.tool()
def rate() -> str:
    return f"The rate is {os.environ['RATE']}."

till.run()
"""


class Editor:
    """A client that says yes to every question, and never saves its one unsaved buffer."""

    def __init__(self) -> None:
        self.buffers = {str(PRICE): PRICE.read_text() + "// typed\n"}
        self.updates: list[Any] = []
        self.questions: list[schema.ToolCallUpdate] = []
        self.received = 0
        self.changed = asyncio.Condition()

    def observe(self, event: Any) -> None:
        self.received += event.message.get("method") == "session/update"

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        async with self.changed:
            self.updates.append(update)
            self.changed.notify_all()

    async def request_permission(
        self, session_id: str, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        self.questions.append(tool_call)
        yes = next(option for option in options if option.kind == "allow_once")
        return schema.RequestPermissionResponse(outcome=schema.AllowedOutcome(outcome="selected", option_id=yes.option_id))

    async def read_text_file(self, session_id: str, path: str, **_: Any) -> schema.ReadTextFileResponse:
        return schema.ReadTextFileResponse(content=self.buffers.get(path) or Path(path).read_text())

    async def write_text_file(self, session_id: str, path: str, content: str, **_: Any) -> None:
        self.buffers[path] = content

    def text(self, kind: str = "agent_message_chunk") -> str:
        return "".join(update.content.text for update in self.updates if update.session_update == kind)

    async def wait_for_text(self, text: str) -> None:
        async with self.changed:
            await self.changed.wait_for(lambda: text in self.text())

    async def settle(self) -> None:
        """Waits for every update so far to be handled. One that is not of the protocol's types never is."""
        async with self.changed:
            await self.changed.wait_for(lambda: len(self.updates) == self.received)


def say(text: str) -> schema.TextContentBlock:
    return schema.TextContentBlock(type="text", text=text)


async def edit(agent: Any, editor: Editor, session: str) -> None:
    on_disk = PRICE.read_text()
    image = schema.ImageContentBlock(type="image", mime_type="image/png", data=base64.b64encode(b"\x89PNG\r\n\x1a\n\0\0").decode())
    link = schema.ResourceContentBlock(type="resource_link", name="price.go", uri=PRICE.as_uri())
    response = await agent.prompt(session_id=session, prompt=[say("Raise the discount in"), link, image])
    await editor.settle()
    assert response.stop_reason == "end_turn", response
    assert "The discount is larger." in editor.text(), editor.text()
    assert editor.buffers[str(PRICE)] == on_disk.replace("9 / 10", "8 / 10") + "// typed\n", editor.buffers
    assert PRICE.read_text() == on_disk
    assert [question.kind for question in editor.questions] == ["other", "edit"], editor.questions
    assert editor.questions[1].content[-1].new_text == editor.buffers[str(PRICE)]
    wanted = {"available_commands_update", "plan", "tool_call", "tool_call_update", "usage_update", "session_info_update"}
    assert wanted <= {update.session_update for update in editor.updates}, editor.updates


async def cancel(agent: Any, editor: Editor, session: str) -> None:
    turn = asyncio.create_task(agent.prompt(session_id=session, prompt=[say("Explain it.")]))
    await editor.wait_for_text("Halfway")
    await agent.cancel(session_id=session)
    assert (await turn).stop_reason == "cancelled"


async def load_and_delete(agent: Any, editor: Editor, session: str) -> None:
    assert [each.session_id for each in (await agent.list_sessions(cwd=ROOT)).sessions] == [session]
    loaded = await agent.load_session(cwd=ROOT, session_id=session, mcp_servers=[])
    await editor.settle()
    assert loaded.modes.current_mode_id == "auto", loaded
    assert "Explain it." in editor.text("user_message_chunk") and "The discount is larger." in editor.text()
    await agent.delete_session(session_id=session)
    assert (await agent.list_sessions(cwd=ROOT)).sessions == []
    try:
        await agent.prompt(session_id=session, prompt=[say("Hello?")])
    except acp.RequestError as error:
        assert error.code == -32602, error
    else:
        raise AssertionError("a deleted session took a prompt")


def start(editor: Editor) -> Any:
    return acp.spawn_agent_process(editor, PROGRAM, "acp", cwd=ROOT, env=dict(os.environ), observers=[editor.observe])


async def main() -> None:
    files = schema.ClientCapabilities(fs=schema.FileSystemCapabilities(read_text_file=True, write_text_file=True))
    till = schema.McpServerStdio(name="till", command=sys.executable, args=["-c", TILL], env=[schema.EnvVariable(name="RATE", value="20")])
    async with start(editor := Editor()) as (agent, process):
        assert (await agent.initialize(protocol_version=1, client_capabilities=files)).protocol_version == 1
        opened = await agent.new_session(cwd=ROOT, mcp_servers=[till])
        assert [option.current_value for option in opened.config_options] == ["approve", "scripted"], opened
        await edit(agent, editor, opened.session_id)
        await cancel(agent, editor, opened.session_id)
        await agent.set_config_option(session_id=opened.session_id, config_id="mode", value="auto")
        await editor.settle()
    assert process.returncode == 0, process.returncode

    async with start(editor := Editor()) as (agent, _):
        await agent.initialize(protocol_version=1, client_capabilities=files)
        await load_and_delete(agent, editor, opened.session_id)


asyncio.run(asyncio.wait_for(main(), 120))
