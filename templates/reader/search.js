// Search. The text is loaded on first use and scanned whole, so that it works in any language.
"use strict";
{
  /** @typedef {{href: string, place: string, heading: string, text: string, folded: [string, string]}} Entry */

  const { words } = SERIES;
  const RESULTS = 40;

  /** @param {string} letter */
  const unaccented = (letter) => letter.normalize("NFD").match(/^(.)\p{M}+$/u)?.[1] ?? letter;

  /** Lower case without accents, and of the same length, so that positions carry over. @param {string} text */
  const fold = (text) =>
    text.replace(/[\xc0-\u1fff]/g, unaccented).toLowerCase().replaceAll("ł", "l").replaceAll("ς", "σ");

  /** @param {string} query */
  const termsOf = (query) => fold(query.normalize()).split(/\s+/).filter(Boolean);

  /** Where the terms are in a text, in order and without overlap. @param {string} text @param {string[]} terms */
  const matches = (text, terms) => {
    const longestFirst = [...terms].sort((a, b) => b.length - a.length);
    const pattern = longestFirst.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
    return Array.from(fold(text).matchAll(RegExp(pattern, "g")), (found) => [found.index, found.index + found[0].length]);
  };

  /** @param {string} text @param {string[]} terms */
  const marked = (text, terms) => {
    let done = 0;
    const parts = matches(text, terms).flatMap(([start, end]) => {
      const before = text.slice(done, start);
      done = end;
      return [before, element("mark", {}, text.slice(start, end))];
    });
    return [...parts, text.slice(done)];
  };

  /** @param {Entry} entry @param {string[]} terms */
  const excerpt = ({ text, folded }, terms) => {
    const places = [terms.join(" "), ...terms].map((term) => folded[1].indexOf(term));
    const found = places.find((place) => place >= 0) ?? 0;
    const space = text.indexOf(" ", found - 50);
    const start = found <= 50 ? 0 : space >= 0 && space < found ? space + 1 : found;
    return `${start ? "…" : ""}${text.slice(start, start + 170)}${start + 170 < text.length ? "…" : ""}`;
  };

  /** @param {string} href @param {string} place @param {string} heading @param {string} text @returns {Entry} */
  const entry = (href, place, heading, text) => ({ href, place, heading, text, folded: [fold(heading), fold(text)] });

  const entries = () => {
    const passages = PASSAGES.flatMap((passages, index) => {
      const { label, title } = SERIES.lessons[index];
      return passages.map(({ id, heading, text }) => {
        const href = pageOf(index + 1, heading ? `index.html#${id}` : "index.html");
        return entry(href, heading ? `${label} · ${title}` : label, heading || title, text.replace(/\s+/g, " ").trim());
      });
    });
    // A file opens as this lesson has it, or else as it first is.
    const files = SERIES.files.map((file) => {
      const current = Number(document.body.dataset.lesson);
      const lesson = versionOf(file, current) ? current : file.spans[0][0];
      return entry(versionOf(file, lesson) ?? "", `${SERIES.lessons[lesson - 1].label} · ${words.files}`, file.path, "");
    });
    return [...passages, ...files];
  };

  /** Zero unless every term is there. @param {Entry} entry @param {string[]} terms */
  const score = ({ folded: [heading, text] }, terms) => {
    const scores = [terms.join(" "), ...terms].map(
      (term) => (heading.includes(term) ? 10 : 0) + Math.log2(text.split(term, 16).length),
    );
    return scores.slice(1).every(Boolean) ? scores.reduce((sum, part) => sum + part, scores[0] * 2) : 0;
  };

  /** @type {Entry[] | undefined} */
  let all;
  const input = element("input", { placeholder: words.search_prompt, ariaLabel: words.search, spellcheck: false });
  const results = element("ul", {});
  const status = element("p", { role: "status" });
  const close = iconButton("close", words.close, () => dialog.close());
  const dialog = element("dialog", { className: "search", ariaLabel: words.search });
  dialog.append(element("header", {}, input, close), results, status);

  const show = () => {
    if (!all) return;
    const terms = termsOf(input.value);
    const scored = terms.length ? all.map((entry) => ({ entry, score: score(entry, terms) })) : [];
    const best = scored.filter(({ score }) => score).sort((a, b) => b.score - a.score);
    const items = best.slice(0, RESULTS).map(({ entry }) => {
      const link = element("a", { href: entry.href }, element("small", {}, entry.place));
      if (entry.text) link.search = `q=${encodeURIComponent(input.value)}`;
      link.append(element("b", {}, ...marked(entry.heading, terms)));
      link.append(element("span", {}, ...marked(excerpt(entry, terms), terms)));
      return element("li", {}, link);
    });
    results.replaceChildren(...items);
    status.textContent = terms.length && !items.length ? words.no_results : "";
  };

  const loader = element("script", { src: `${document.body.dataset.root}reader/passages.js` });
  loader.addEventListener("load", () => {
    all = entries();
    show();
  });
  const open = () => {
    if (!loader.isConnected) document.head.append(loader);
    dialog.showModal();
    input.select();
  };

  input.addEventListener("input", show);
  dialog.addEventListener("click", ({ target }) => {
    if (target === dialog || (target instanceof Element && target.closest("a"))) dialog.close();
  });
  dialog.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const stops = [input, ...results.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.findIndex((stop) => stop === event.target) + step]?.focus();
    else if (event.key === "Enter" && event.target === input) stops[1]?.click();
    else return;
    event.preventDefault();
  });
  addEventListener("keydown", (event) => {
    if (!isShortcut(event) || !["/", "s"].includes(event.key)) return;
    event.preventDefault();
    open();
  });

  const button = iconButton("find", words.search, open);
  button.append(element("span", {}, words.search), element("kbd", {}, "/"));
  document.querySelector(".bar .course")?.after(button);
  document.body.append(dialog);

  // On the page that a result leads to, the words sought are marked.
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  const [sought, prose] = [termsOf(input.value), document.querySelector(".prose")];
  if (sought.length && prose && CSS.highlights) {
    const [found, walker] = [new Highlight(), document.createTreeWalker(prose, NodeFilter.SHOW_TEXT)];
    for (let node; (node = walker.nextNode()); ) {
      for (const [startOffset, endOffset] of matches(node.textContent ?? "", sought)) {
        found.add(new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }));
      }
    }
    CSS.highlights.set("found", found);
    addEventListener("keydown", (event) => event.key === "Escape" && found.clear());
  }
}
