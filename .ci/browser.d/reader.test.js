import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { test } from "node:test";
import { TITLE, course, follow, open, unzipped } from "./support.js";

const base = unzipped(course());
const link = (page, name) => page.getByRole("link", { name }).first();
const click = (page, name) => follow(page, () => link(page, name).click());
const press = (page, key) => follow(page, () => page.keyboard.press(key));

/** From the series page to a file of lesson 3, and from its second line to the lesson that wrote it. */
async function tour(page) {
  await click(page, "Rest");
  await click(page, "Files");
  assert.equal(await click(page, "main.rs"), "src/main.rs");
  const line = await page.locator("#L2").boundingBox();
  assert.equal(await follow(page, () => page.mouse.click(line.x + 10, line.y + 10)), TITLE);
  assert.match(await page.locator(".change:target ins mark").textContent(), /^, wide/);
}

test("a learner goes from the unzipped index to a file, and from a line to its lesson", async (t) => {
  await tour(await open(t, base));
});

test("the same works without JavaScript", async (t) => {
  const page = await open(t, base, { javaScriptEnabled: false });
  assert.equal(await page.getByRole("button").count(), 0);
  await tour(page);
});

test("the same works from a subfolder of a static host", async (t) => {
  const types = { html: "text/html", css: "text/css", js: "text/javascript", svg: "image/svg+xml" };
  const host = createServer(async (request, response) => {
    const path = request.url.split("?")[0].replace("/some/where/", "");
    response.setHeader("Content-Type", types[path.split(".").pop()]);
    response.end(await readFile(new URL(path, base)));
  });
  await new Promise((listening) => host.listen(0, "127.0.0.1", listening));
  const page = await open(t, `http://127.0.0.1:${host.address().port}/some/where/`);
  t.after(() => host.close());
  await tour(page);
});

test("no link is dead, nothing of the course runs, and no page is wider than a phone", async (t) => {
  const page = await open(t, base, { viewport: { width: 320, height: 640 } });
  const links = new Set([page.url()]);
  const anchors = new Map();
  for (const address of links) {
    const [path, anchor] = address.split("#");
    if (!anchors.has(path)) {
      await page.goto(path);
      const found = await page.evaluate(() => ({
        links: Array.from(document.links, (link) => link.href),
        ids: Array.from(document.querySelectorAll("[id]"), (element) => element.id),
        excess: document.documentElement.scrollWidth - innerWidth,
        broken: Array.from(document.images).filter((image) => !image.naturalWidth).length,
        sidebar: document.querySelectorAll(".contents > li > a")[1].textContent,
      }));
      assert.deepEqual([found.excess, found.broken, found.sidebar], [0, 0, `2${TITLE}`], path);
      anchors.set(path, found.ids);
      found.links.filter((link) => !link.startsWith("https:")).forEach((link) => links.add(link));
    }
    assert.ok(!anchor || anchors.get(path).includes(decodeURIComponent(anchor)), address);
  }
  assert.ok(anchors.size >= 17, `only ${anchors.size} pages`);
});

test("the keyboard turns pages and skips to the text", async (t) => {
  const page = await open(t, base);
  assert.equal(await press(page, "ArrowRight"), "Start");
  assert.equal(await press(page, "ArrowRight"), TITLE);
  assert.equal(await page.title(), `2. ${TITLE} · Demo`);
  assert.equal(await press(page, "ArrowLeft"), "Start");
  for (const key of ["Tab", "Enter", "Tab", "Tab", "Tab"]) await page.keyboard.press(key);
  await press(page, "Enter");
  assert.match(page.url(), /lesson-01\/changes.html$/);
});

test("search finds text in any case and script, code, and files", async (t) => {
  const page = await open(t, base);
  const first = async (query) => {
    await page.getByRole("textbox").fill(query);
    return page.locator(".search li b").first().textContent();
  };
  await page.keyboard.press("/");
  for (const query of ["TORTOISE", "zolw", "ŻÓŁW черепаха"]) assert.equal(await first(query), "Animals");
  assert.equal(await first('println!("hello, wide'), "Greeting");
  assert.equal(await first("alert(1)"), TITLE);
  assert.equal(await first("web/page"), "web/page.html");
  await page.getByRole("textbox").fill("tortoise unicorn");
  await page.getByText("Nothing matches.").waitFor();

  await first("tortoise");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("ArrowDown");
  assert.equal(await press(page, "Enter"), "Start");
  assert.equal(await page.locator(":target").textContent(), "Animals");
  assert.equal(await page.evaluate(() => CSS.highlights.get("found").size), 1);
});

test("copying gives code without marks, numbers or prompts", async (t) => {
  const page = await open(t, base);
  const copied = async () => {
    await page.getByRole("button", { name: "Copy" }).first().click();
    await page.getByText("Copied").waitFor();
    return page.evaluate(() => navigator.clipboard.readText());
  };
  await click(page, "Start");
  assert.equal(await copied(), "cargo run");
  const file = await readFile(new URL("lesson-02/src/main.rs", base), "utf8");
  for (const next of [TITLE, "Changes", "View file"]) {
    await click(page, next);
    assert.equal(await copied(), file, next);
  }
});

test("the theme follows the system until it is switched, and paper is always light", async (t) => {
  const page = await open(t, base, { colorScheme: "dark" });
  const isWhite = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor === "rgb(255, 255, 255)");
  assert.equal(await isWhite(), false);
  await page.emulateMedia({ media: "print" });
  assert.deepEqual([await isWhite(), await page.locator(".sidebar").isVisible()], [true, false]);
  await page.emulateMedia({ media: "screen" });
  await page.getByRole("button", { name: "light and dark" }).click();
  await click(page, "Start");
  assert.equal(await isWhite(), true);
});

test("on a phone the sidebar opens, even without JavaScript", async (t) => {
  const page = await open(t, base, { viewport: { width: 375, height: 700 }, javaScriptEnabled: false, reducedMotion: "reduce" });
  assert.equal(await page.locator(".sidebar").isVisible(), false);
  await page.getByTitle("Contents").click();
  assert.equal(await follow(page, () => page.locator(".contents a").last().click()), "Rest");
});

test("in a long course, a shared file stays in the lesson that it was opened from", async (t) => {
  const page = await open(t, unzipped(course(37)));
  await click(page, "More 39");
  await click(page, "Files");
  await click(page, "main.rs");
  assert.equal(await page.locator(".contents > li").count(), 40);
  await page.locator(".tree").getByText("web/").click();
  assert.equal(await click(page, "page.html"), "web/page.html");
  assert.equal(await page.locator("figcaption code").textContent(), "lesson-39/web/page.html");
  assert.equal(await click(page, "Files"), "More 39");
});
