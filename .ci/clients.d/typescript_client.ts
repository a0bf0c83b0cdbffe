// Drives lesson 12 with the official TypeScript client and with the Inspector's command line.
// Usage: typescript_client.js READER_JSON EDITOR_JSON, two outputs of `operator config`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { Client, type ClientOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [reader, editor] = process.argv.slice(2);

interface Found {
  hits: { id: string }[];
}

function ids(found: unknown): string[] {
  return (found as Found).hits.map((hit) => hit.id);
}

async function connect(config: string, options: ClientOptions): Promise<Client> {
  const entry = JSON.parse(readFileSync(config, "utf8")).mcpServers.handbook;
  const client = new Client({ name: "lessonsmith-ci", version: "1" }, options);
  await client.connect(new StdioClientTransport(entry));
  return client;
}

async function driveClient(): Promise<void> {
  // Lesson 12 says that the setting is needed, and that the refusal explains itself.
  await assert.rejects(connect(reader, {}), /no initialize handshake.*2026-07-28/);

  const client = await connect(reader, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  // Listing first makes the client check each result against the tool's output schema.
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name), ["search", "read"]);
  const found = await client.callTool({ name: "search", arguments: { query: "ПОИСК" } });
  assert.deepEqual(ids(found.structuredContent), ["branches"]);
  const page = await client.callTool({ name: "read", arguments: { id: "branches" } });
  const { text } = page.structuredContent as { text: string };
  assert.match(text, /«Поиск»/);
  const refused = await client.callTool({ name: "search", arguments: { query: "a", limit: 0 } });
  assert.equal(refused.isError, true);

  const { resources } = await client.listResources();
  assert.deepEqual(resources.map((it) => it.name), ["borrowing", "branches", "safety"]);
  const { resourceTemplates } = await client.listResourceTemplates();
  const uri = resourceTemplates[0].uriTemplate.replace("{id}", "branches");
  const { contents } = await client.readResource({ uri });
  assert.deepEqual(contents, [{ uri, mimeType: "text/markdown", text }]);
  await assert.rejects(client.readResource({ uri: "corpus://docs/staff-note" }), { code: -32602 });
  await client.close();
}

function inspect<Result>(method: string, ...options: string[]): Result {
  const target = ["--config", editor, "--server", "handbook", "--protocol-era", "modern"];
  const printed = execFileSync(
    "node_modules/.bin/mcp-inspector",
    ["--cli", ...target, "--quiet", "--method", method, ...options],
    // Keeps the Inspector away from the user's keychain.
    { encoding: "utf8", env: { ...process.env, MCP_INSPECTOR_SECRET_STORE: "memory" } },
  );
  return JSON.parse(printed);
}

function driveInspector(): void {
  const { tools } = inspect<{ tools: { name: string }[] }>("tools/list", "--strict");
  assert.deepEqual(tools.map((tool) => tool.name), ["search", "read", "create_draft"]);
  const search = ["--tool-name", "search", "--tool-arg", "query=unannounced"];
  const found = inspect<{ structuredContent: Found }>("tools/call", ...search);
  assert.deepEqual(ids(found.structuredContent), ["staff-note"]);
  const note = ["--uri", "corpus://docs/staff-note"];
  const { contents } = inspect<{ contents: { text: string }[] }>("resources/read", ...note);
  assert.match(contents[0].text, /^# Staff note/);
}

await driveClient();
driveInspector();
