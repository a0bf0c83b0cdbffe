import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { course, env, open, write } from "./support.js";

test("serve reloads the page after an edit, shows an error over it, and keeps the place", async (t) => {
  const root = course();
  const edit = (words) => write(root, { "lessons/3-rest/lesson.md": `${"Filler.\n\n".repeat(80)}${words}\n` });
  edit("First words.");
  const server = spawn(process.env.LESSONSMITH, ["serve", "-C", root, "--port", "0"], { env });
  process.on("exit", () => server.kill());
  const [base] = String(await once(server.stdout, "data")).match(/http:\S+/);
  const page = await open(t, base);
  t.after(() => server.kill());
  await page.goto(`${base}reader/lesson-03/index.html`);
  await page.evaluate(() => scrollTo(0, 900));

  edit("Second words.");
  await page.getByText("Second words.").waitFor();
  edit('{{ code(path="<missing>") }}');
  assert.match(await page.getByRole("alert").textContent(), /no file <missing>[^]*3-rest\/lesson.md:161/);
  edit("Third words.");
  await page.getByText("Third words.").waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
  await page.waitForFunction(() => scrollY === 900);
});
