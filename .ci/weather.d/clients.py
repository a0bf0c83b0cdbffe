"""The official Python and TypeScript clients, on their default settings."""

import asyncio
import subprocess

from mcp import Client, StdioServerParameters

from lesson import PLACE, Lesson


async def forecast(client: Client, route: str) -> None:
    async with asyncio.timeout(60), client:
        result = await client.call_tool("get_forecast", {"city": "Łódź"})
        assert not result.is_error, result
        assert result.structured_content["place"] == PLACE, result
        assert len(result.structured_content["days"]) == 3, result
        print(f"ok: Python client {route}, {client.protocol_version}")


def check(lesson: Lesson, upstream: str, url: str) -> None:
    stdio = StdioServerParameters(command=str(lesson.binary), env={"WEATHER_API_URL": upstream})
    asyncio.run(forecast(Client(stdio), "over stdio"))
    asyncio.run(forecast(Client(url), "over HTTP"))
    subprocess.run(["node", "client.ts", lesson.binary, upstream, url], check=True, timeout=120)
