// Completes the sidebar: every lesson, the heading being read, and beside a file, the other files.
"use strict";
{
  const shownFile = document.querySelector("[data-file]")?.getAttribute("data-file");

  /** Lessons share the page of a file that has not changed, and the address says whose it is now. */
  const currentLesson = () => {
    const asked = Number(new URLSearchParams(location.search).get("lesson"));
    const file = SERIES.files.find((file) => file.path === shownFile);
    const isValid = file && SERIES.lessons[asked - 1] && versionOf(file, asked);
    return isValid ? asked : Number(document.body.dataset.lesson);
  };

  /**
   * The files below `folder`. A closed folder is filled when it is opened.
   * @param {SeriesFile[]} files @param {string} folder @param {number} lesson
   * @returns {HTMLUListElement}
   */
  const tree = (files, folder, lesson) => {
    const list = element("ul", { className: folder ? "" : "tree" });
    const below = files.filter((file) => file.path.startsWith(folder));
    const rests = below.map((file) => file.path.slice(folder.length));
    for (const name of new Set(rests.flatMap((rest) => rest.match(/^[^/]*\//) ?? []))) {
      const details = element("details", {}, element("summary", {}, name));
      const fill = () => details.children[1] ?? details.append(tree(below, folder + name, lesson));
      details.addEventListener("toggle", fill);
      if (shownFile?.startsWith(folder + name)) {
        details.open = true;
        fill();
      }
      list.append(element("li", {}, details));
    }
    below.forEach((file, index) => {
      if (rests[index].includes("/")) return;
      const ariaCurrent = file.path === shownFile ? "page" : null;
      const link = element("a", { href: versionOf(file, lesson), ariaCurrent }, rests[index]);
      list.append(element("li", {}, link));
    });
    return list;
  };

  /** @param {Element} headings */
  const followReading = (headings) => {
    const links = [...headings.querySelectorAll("a")];
    const targets = links.map((link) => document.getElementById(link.getAttribute("href")?.slice(1) ?? ""));
    const update = () => {
      const line = innerHeight / 4;
      const reached = targets.findLastIndex((target) => target && target.getBoundingClientRect().top < line);
      links.forEach((link, index) => (link.ariaCurrent = index === reached ? "location" : null));
    };
    addEventListener("scroll", update, { passive: true });
    update();
  };

  const lesson = currentLesson();
  const headings = document.querySelector(".sidebar .headings");
  const rest = document.querySelector(".sidebar .all");
  if (rest || shownFile) {
    const items = SERIES.lessons.map(({ title }, index) => {
      const number = element("b", {}, String(index + 1));
      const link = element("a", { href: pageOf(index + 1, "index.html") }, number, title);
      if (index + 1 !== lesson) return element("li", {}, link);
      link.ariaCurrent = "true";
      const files = shownFile && tree(SERIES.files.filter((file) => versionOf(file, lesson)), "", lesson);
      return element("li", { className: "current" }, link, files || headings || "");
    });
    document.querySelector(".sidebar .contents")?.replaceChildren(...items);
    rest?.remove();
  }
  if (headings) followReading(headings);

  const sidebar = document.querySelector(".sidebar");
  const here = sidebar?.querySelector("[aria-current=page]") ?? sidebar?.querySelector(".current > a");
  if (sidebar && here && here.getBoundingClientRect().bottom > innerHeight * 0.75) {
    sidebar.scrollTop += here.getBoundingClientRect().top - innerHeight / 3;
  }

  if (shownFile) {
    const { label, folder } = SERIES.lessons[lesson - 1];
    const [text, files] = document.querySelectorAll("a.crumb");
    text?.replaceChildren(label);
    text?.setAttribute("href", pageOf(lesson, "index.html"));
    files?.setAttribute("href", pageOf(lesson, "files.html"));
    document.querySelector("figcaption code")?.replaceChildren(`${folder}/${shownFile}`);
  }
}
