// Calls get_forecast with the official TypeScript client, on its default settings.
// Usage: node client.ts SERVER_BINARY UPSTREAM_URL SERVER_URL

import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [command, upstream, url] = process.argv.slice(2);
assert.ok(command && upstream && url, "usage: client.ts SERVER_BINARY UPSTREAM_URL SERVER_URL");

const transports: Record<string, Transport> = {
  stdio: new StdioClientTransport({ command, env: { WEATHER_API_URL: upstream } }),
  HTTP: new StreamableHTTPClientTransport(new URL(url)),
};

for (const [name, transport] of Object.entries(transports)) {
  const client = new Client({ name: "weather-checks", version: "1" });
  await client.connect(transport);
  try {
    // Listing first makes the client check the result against the output schema.
    await client.listTools();
    const result = await client.callTool({ name: "get_forecast", arguments: { city: "Łódź" } });
    assert.equal(result.isError, false, JSON.stringify(result));
    const forecast = result.structuredContent as { place: string; days: unknown[] };
    assert.equal(forecast.place, "Łódź, Łódź Voivodeship, Poland");
    assert.equal(forecast.days.length, 3);
    console.log(`ok: TypeScript client over ${name}, ${client.getNegotiatedProtocolVersion()}`);
  } finally {
    await client.close();
  }
}
