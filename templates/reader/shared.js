// What the other scripts have in common. It is global, since a page opened from a file cannot load modules.
/* oxlint-disable no-unused-vars */
"use strict";

/**
 * Makes an element. Strings among its children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {NoInfer<Partial<HTMLElementTagNameMap[Tag]>>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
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
