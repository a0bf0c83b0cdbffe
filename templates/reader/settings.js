// The theme and the sidebar as they were last left. Runs before the first paint, so nothing flashes.
"use strict";

/** A browser may refuse storage to a file. A choice then lasts for one page. */
const settings = {
  /** @param {string} name */
  get(name) {
    try {
      return localStorage.getItem(`lessonsmith-${name}`);
    } catch {
      return null;
    }
  },
  /** @param {string} name @param {string} value */
  set(name, value) {
    try {
      localStorage.setItem(`lessonsmith-${name}`, value);
    } catch {}
  },
};

{
  const theme = settings.get("theme");
  if (theme) document.documentElement.dataset.theme = theme;

  const menu = document.querySelector("input#reader-menu");
  const wide = matchMedia("(width >= 62rem)");
  if (menu instanceof HTMLInputElement) {
    const restore = () => (menu.checked = wide.matches && settings.get("sidebar") === "hidden");
    restore();
    wide.addEventListener("change", restore);
    menu.addEventListener("change", () => {
      if (wide.matches) settings.set("sidebar", menu.checked ? "hidden" : "shown");
    });
    addEventListener("keydown", (event) => event.key === "Escape" && restore());
    addEventListener("hashchange", restore);
  }
}
