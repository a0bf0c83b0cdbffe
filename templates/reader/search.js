// Search. The text is loaded on first use and scanned whole, so that it works in any language.
"use strict";
{
  /**
   * Something to find. Its parts are a heading, the text below it and the code there.
   * @typedef {{href: string, place: string, parts: string[], folded: string[]}} Entry
   */

  const { words } = SERIES;
  const RESULTS = 40;
  /** What a match is worth in each part. */
  const WEIGHTS = [20, 4, 1];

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

  /** The words around the best match, from the text if it has one. @param {Entry} entry @param {string[]} terms */
  const excerpt = ({ parts, folded }, terms) => {
    const sought = [terms.join(" "), ...terms];
    const part = [1, 2].find((part) => sought.some((term) => folded[part].includes(term))) ?? 1;
    const found = sought.map((term) => folded[part].indexOf(term)).find((place) => place >= 0) ?? 0;
    const text = parts[part];
    const start = found <= 50 ? 0 : Math.min(found, text.indexOf(" ", found - 50) + 1 || found);
    const shown = marked(`${start ? "…" : ""}${text.slice(start, start + 240)}`, terms);
    return element(part === 1 ? "span" : "code", {}, ...shown);
  };

  /** @param {string} href @param {string} place @param {string[]} written @returns {Entry} */
  const entry = (href, place, ...written) => {
    const parts = written.map((part) => part.normalize().replace(/\s+/g, " ").trim());
    return { href, place, parts, folded: parts.map(fold) };
  };

  const entries = () => {
    const passages = PASSAGES.flatMap((passages, index) => {
      const { label, title } = SERIES.lessons[index];
      return passages.map(({ id, heading, text, code }) => {
        const href = pageOf(index + 1, heading ? `index.html#${id}` : "index.html");
        return entry(href, heading ? `${label} · ${title}` : label, heading || title, text, code);
      });
    });
    // A file opens as this lesson has it, or else as it first is.
    const files = SERIES.files.map((file) => {
      const current = Number(document.body.dataset.lesson);
      const lesson = versionOf(file, current) ? current : file.spans[0][0];
      return entry(versionOf(file, lesson) ?? "", `${SERIES.lessons[lesson - 1].label} · ${words.files}`, file.path, "", "");
    });
    return [...passages, ...files];
  };

  /** Zero unless every term is there. @param {Entry} entry @param {string[]} terms */
  const score = ({ folded }, terms) => {
    /** @param {string} term */
    const worth = (term) => WEIGHTS.reduce((sum, weight, part) => sum + weight * Math.log2(folded[part].split(term, 8).length), 0);
    const each = terms.map(worth);
    return each.every(Boolean) ? each.reduce((sum, one) => sum + one, 2 * worth(terms.join(" "))) : 0;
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
      if (entry.parts[1] || entry.parts[2]) link.search = `q=${encodeURIComponent(input.value)}`;
      link.append(element("b", {}, ...marked(entry.parts[0], terms)), excerpt(entry, terms));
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
