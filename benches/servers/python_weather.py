"""The weather course's `get_forecast` tool on the official Python SDK, for comparison."""

import os
from typing import Annotated, Any

import httpx2
from mcp.server import MCPServer
from pydantic import BaseModel, Field, StringConstraints

# Only the codes that the stand-in sends.
CONDITIONS = {2: "partly cloudy", 61: "slight rain"}
DAILY = ["temperature_2m_min", "temperature_2m_max", "precipitation_sum", "weather_code"]

server = MCPServer("weather", log_level="WARNING")
client = httpx2.AsyncClient(base_url=os.environ["WEATHER_API_URL"], timeout=10)


class Day(BaseModel):
    date: str
    low_celsius: float | None
    high_celsius: float | None
    precipitation_mm: float | None
    weather_code: int | None
    conditions: str | None


class Forecast(BaseModel):
    place: str
    days: list[Day]
    source: str = "Open-Meteo.com (CC BY 4.0)"


async def get(path: str, **query: str | float) -> Any:
    return (await client.get(path, params=query)).raise_for_status().json()


@server.tool()
async def get_forecast(
    city: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)],
    days: Annotated[int, Field(ge=1, le=14)] = 3,
) -> Forecast:
    """Get the daily weather forecast for a city."""
    place = (await get("/v1/search", name=city, count=5))["results"][0]
    reply = await get(
        "/v1/forecast",
        daily=",".join(DAILY),
        latitude=place["latitude"],
        longitude=place["longitude"],
        forecast_days=days,
        timezone="auto",
    )
    rows = zip(*(reply["daily"][name] for name in ["time", *DAILY]), strict=True)
    return Forecast(
        place=", ".join(place[part] for part in ("name", "admin1", "country") if part in place),
        days=[
            Day(
                date=date,
                low_celsius=low,
                high_celsius=high,
                precipitation_mm=rain,
                weather_code=code,
                conditions=CONDITIONS.get(code),
            )
            for date, low, high, rain, code in rows
        ],
    )


server.run()
