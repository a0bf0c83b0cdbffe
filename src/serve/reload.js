// Reloads the page when the server has another build. It asks often instead of holding a connection
// open, because a browser allows a host only six of those among all its tabs.
"use strict";
{
  const shown = document.currentScript?.dataset.version;
  const ask = async () => {
    let pause = 200;
    try {
      const answer = document.hidden ? undefined : await fetch("/.lessonsmith/version");
      if (answer?.ok && (await answer.text()) !== shown) return location.reload();
    } catch {
      // The server has stopped, and may come back.
      pause = 2000;
    }
    setTimeout(ask, pause);
  };
  ask();
}
