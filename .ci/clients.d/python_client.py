"""Drives lesson 12 with the official Python client.

Usage: python_client.py READER_JSON EDITOR_JSON, two outputs of `operator config`.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp import Client, MCPError, StdioServerParameters

DRAFT = {"kind": "note", "slug": "lodz", "title": "Łódź", "text": "Closed on 1 May.\n"}


def entry(config: str) -> StdioServerParameters:
    servers = json.loads(Path(config).read_bytes())["mcpServers"]
    return StdioServerParameters(**servers["handbook"])


def operator(server: StdioServerParameters, *arguments: str) -> str:
    program = Path(server.command).with_name("operator")
    return subprocess.check_output([program, *arguments], env=server.env, encoding="utf-8")


async def as_reader(server: StdioServerParameters) -> None:
    async with Client(server) as client:
        assert client.protocol_version == "2026-07-28"
        assert client.server_capabilities.tools and client.server_capabilities.resources
        assert [tool.name for tool in (await client.list_tools()).tools] == ["search", "read"]

        found = await client.call_tool("search", {"query": "ŁÓDŹ"})
        assert [hit["id"] for hit in found.structured_content["hits"]] == ["branches"]
        page = await client.call_tool("read", {"id": "branches"})
        assert server.env is not None
        text = Path(server.env["MCP_CORPUS"], "branches.md").read_text(encoding="utf-8")
        assert page.structured_content["text"] == text
        resource = await client.read_resource("corpus://docs/branches")
        assert resource.contents[0].model_dump()["text"] == text

        assert (await client.call_tool("read", {"id": "staff-note"})).is_error
        try:
            await client.call_tool("create_draft", DRAFT)
        except MCPError as error:
            assert error.code == -32602
        else:
            raise AssertionError("a reader has create_draft")


async def as_editor(server: StdioServerParameters) -> None:
    with tempfile.TemporaryDirectory() as folder:
        proposal = Path(folder, "draft.json")
        proposal.write_text(json.dumps(DRAFT))
        token = operator(server, "approve", str(proposal), "--yes").strip()
    call = DRAFT | {"approval": token, "operation": "python-1"}

    async with Client(server) as client:
        assert (await client.call_tool("create_draft", call | {"text": "Open."})).is_error
        stored = await client.call_tool("create_draft", call)
        assert stored.structured_content == {"draft_id": 1, "published": False}
    async with Client(server) as client:
        assert await client.call_tool("create_draft", call) == stored

    drafts = [json.loads(line) for line in operator(server, "drafts").splitlines()]
    assert drafts == [{"id": 1, **DRAFT}]


asyncio.run(as_reader(entry(sys.argv[1])))
asyncio.run(as_editor(entry(sys.argv[2])))
