// What a script adds to a page: the bar's buttons, arrow keys, copying, and links to headings and lines.
"use strict";
{
  const { words } = SERIES;

  const switchTheme = () => {
    const root = document.documentElement;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const chosen = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    // Going back to the system's theme means following it again.
    root.dataset.theme = chosen === system ? "" : chosen;
    settings.set("theme", root.dataset.theme);
  };
  document
    .querySelector(".bar")
    ?.append(iconButton("theme", words.theme, switchTheme), iconButton("print", words.print, () => print()));

  addEventListener("keydown", (event) => {
    const relation = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
    // In a block that scrolls sideways, the keys are for scrolling.
    const block = event.target instanceof Element && event.target.closest(".listing, pre, table");
    const scrolls = block && block.scrollWidth > block.clientWidth;
    if (!relation || !isShortcut(event) || event.shiftKey || scrolls) return;
    const link = document.querySelector(`main a[rel=${relation}]`);
    if (link instanceof HTMLAnchorElement) link.click();
  });

  /** What to type: a hunk's lines as they end up, a session's commands, or all of it. @param {Element} block */
  const typed = (block) => {
    /** @param {string} selector */
    const text = (selector) => Array.from(block.querySelectorAll(selector), (part) => part.textContent).join("");
    if (block.querySelector(".diff")) return text("pre > code > :not(del)");
    return text(".console kbd").trimEnd() || text("pre");
  };

  /** Outside a secure context, such as on a plain HTTP host, there is only the old way. @param {string} text */
  const copy = async (text) => {
    if (navigator.clipboard) return navigator.clipboard.writeText(text);
    /** @param {ClipboardEvent} event */
    const supply = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    addEventListener("copy", supply, { once: true });
    document.execCommand("copy");
  };

  for (const block of document.querySelectorAll("figure.code:has(pre), .hunk")) {
    const button = iconButton("copy", words.copy, async () => {
      await copy(typed(block));
      button.textContent = words.copied;
      button.classList.add("done");
      setTimeout(() => {
        button.textContent = "";
        button.classList.remove("done");
      }, 1500);
    });
    block.append(button);
  }

  for (const heading of document.querySelectorAll(".prose :is(h2, h3, h4)[id]")) {
    heading.append(element("a", { className: "anchor", href: `#${heading.id}`, ariaLabel: heading.textContent }));
  }

  document.querySelector(".listing")?.addEventListener("click", (event) => {
    const line = event.target;
    if (!(event instanceof MouseEvent && line instanceof HTMLSpanElement)) return;
    if (event.offsetX >= parseFloat(getComputedStyle(line).paddingLeft)) return;
    const top = scrollY;
    location.replace(`#${line.id}`);
    scrollTo({ top });
  });

  const unfoldTarget = () => {
    const target = document.getElementById(location.hash.slice(1));
    if (target instanceof HTMLDetailsElement) target.open = true;
  };
  addEventListener("hashchange", unfoldTarget);
  unfoldTarget();
}
