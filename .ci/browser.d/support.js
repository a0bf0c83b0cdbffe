// Small courses, and a browser in which any error, dialog or outside request fails the test.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const TITLE = "<script>alert(1)</script>";
export const env = { ...process.env, LESSONSMITH_CACHE_DIR: resolve("cache") };

export function write(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

function created(path, ...lines) {
  const added = lines.map((line) => `+${line}\n`).join("");
  return `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${lines.length} @@\n${added}`;
}

/** Three lessons with a little of everything, and then `more` empty ones. */
export function course(more = 0) {
  const root = mkdtempSync(resolve("a course ż "));
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(2)"/>';
  write(root, {
    "course.toml": `format = 1\nname = "demo"\ntitle = "Demo"\n[[capability]]\nid = "greets"\npresent = "It greets."\n`,
    "lessons/1-start/changes.patch":
      created("src/main.rs", "fn main() {", '    println!("hello");', "}") +
      created("web/page.html", "<script>alert(3)</script>") +
      created("web/logo.svg", svg),
    "lessons/1-start/lesson.md": `## Animals\n\nA tortoise, or żółw, or ЧЕРЕПАХА.\n\n\`\`\`console\n$ cargo run\nhello\n\`\`\`\n`,
    "lessons/2-greet/changes.patch":
      "--- a/src/main.rs\n+++ b/src/main.rs\n@@ -1,3 +1,3 @@\n" +
      ` fn main() {\n-    println!("hello");\n+    println!("hello, ${"wide ".repeat(30)}world");\n }\n`,
    "lessons/2-greet/lesson.toml": `title = "${TITLE}"\nsummary = "${TITLE}"\nadds = ["greets"]\n`,
    "lessons/2-greet/lesson.md":
      '## Greeting\n\n{{ diff(path="src/main.rs") }}\n\n<script>alert(4)</script>\n\n' +
      '[bad](javascript:alert(5)) [page](web/page.html) [logo](web/logo.svg) <img src="web/logo.svg" onload="alert(6)">\n' +
      '![far](https://example.invalid/a.png) {{ lesson(slug="start") }}\n',
    "lessons/3-rest/lesson.md": "Nothing changes.\n",
  });
  for (let number = 4; number < 4 + more; number++) write(root, { [`lessons/${number}-more-${number}/lesson.md`]: "More.\n" });
  return root;
}

/** Builds a course and unpacks its zip. Gives the `file:` address of the unpacked folder. */
export function unzipped(root) {
  execFileSync(process.env.LESSONSMITH, ["build", "-C", root], { env });
  execFileSync("unzip", ["-q", join(root, "dist/demo.zip"), "-d", join(root, "unzipped")]);
  return pathToFileURL(join(root, "unzipped/demo/")).href;
}

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
});
after(() => browser.close());

/** Opens the series page below `base`, the only place that anything may be loaded from. */
export async function open(test, base, options = {}) {
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => request.url().startsWith(base) || faults.push(`asked for ${request.url()}`));
  page.on("dialog", (dialog) => {
    faults.push(`ran alert(${dialog.message()})`);
    return dialog.dismiss();
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${base}index.html`);
  return page;
}

/** Does something that leads to another page, and gives that page's heading. */
export async function follow(page, action) {
  await Promise.all([page.waitForEvent("load"), action()]);
  return page.locator("h1").textContent();
}
