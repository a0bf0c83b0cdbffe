// Runs before the first paint, so that the reader's choices show without a flash. The other scripts
// use what it defines: a page opened from a file cannot load modules.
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

/**
 * Makes an element. Strings among its children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} icon @param {string} title @param {() => void} onclick */
function iconButton(icon, title, onclick) {
  return element("button", { className: `icon ${icon}`, title, ariaLabel: title, onclick });
}

/** Whether a key press is the reader's to act on. @param {KeyboardEvent} event */
function isShortcut(event) {
  const typing = "input:not([type=checkbox]), textarea, select, video, dialog[open]";
  const isTyping = event.target instanceof Element && event.target.closest(typing);
  return !(isTyping || event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented);
}

/** The address of one of a lesson's pages. @param {number} lesson @param {string} page */
function pageOf(lesson, page) {
  return `${document.body.dataset.root}reader/${SERIES.lessons[lesson - 1].folder}/${page}`;
}

/** The page of a file as a lesson has it, if it does. @param {SeriesFile} file @param {number} lesson */
function versionOf(file, lesson) {
  const span = file.spans.find(([first, last]) => first <= lesson && lesson <= last);
  return span && pageOf(span[0], `${file.id}.html${span[0] === lesson ? "" : `?lesson=${lesson}`}`);
}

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
