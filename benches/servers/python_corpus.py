"""The main course's `search` tool on the official Python SDK, for comparison."""

import tomllib
from pathlib import Path
from typing import Annotated

from mcp.server import MCPServer
from pydantic import BaseModel, Field

server = MCPServer("corpus", log_level="WARNING")
documents = [
    (entry["id"], entry["title"], Path("corpus", entry["path"]).read_text(encoding="utf-8"))
    for entry in tomllib.loads(Path("corpus/manifest.toml").read_text(encoding="utf-8"))["document"]
    if entry["visibility"] == "public"
]


class Hit(BaseModel):
    id: str
    title: str
    excerpt: str


class Hits(BaseModel):
    total: int
    hits: list[Hit]


# A plain `def` would be slower: the SDK would hand every call to a thread.
@server.tool()
async def search(
    query: Annotated[str, Field(min_length=1, max_length=200)],
    limit: Annotated[int, Field(ge=1, le=20)] = 5,
) -> Hits:
    """Find documents by keyword, best match first."""
    words = query.lower().split()
    found = []
    for slug, title, text in documents:
        folded = text.lower()
        counts = [title.lower().count(word) + folded.count(word) for word in words]
        if all(counts):
            first = next((folded.find(word) for word in words if word in folded), 0)
            start = max(first - 30, 0)
            excerpt = " ".join(text[start : start + 120].split())
            found.append((sum(counts), Hit(id=slug, title=title, excerpt=excerpt)))
    found.sort(key=lambda pair: -pair[0])
    return Hits(total=len(found), hits=[hit for _, hit in found[:limit]])


server.run()
