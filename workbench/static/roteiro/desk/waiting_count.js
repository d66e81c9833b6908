// Keeps the number of waiting customers current in the menu and in the tab's title, on every page.
"use strict";

const waitingCount = (() => {
  const SECONDS_WHILE_SEEN = 10;
  const SECONDS_WHILE_HIDDEN = 20;
  const MOST_SECONDS = 60;
  const SECONDS_TO_ANSWER = 20;

  function show(count, latestWait) {
    chime.ringIfNew(latestWait);
    for (const badge of document.querySelectorAll("[data-count-url]")) badge.textContent = count || "";
    const button = document.querySelector(".r-menu-button");
    if (count) button?.setAttribute("data-count", count > 99 ? "99+" : count);
    else button?.removeAttribute("data-count");
    document.title = (count ? `(${count}) ` : "") + document.title.replace(/^\(\d+\) /, "");
  }

  async function get(url, headers = {}) {
    // A redirect leads to the sign-in page.
    const response = await fetch(url, { headers, redirect: "error", signal: AbortSignal.timeout(SECONDS_TO_ANSWER * 1000) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return response;
  }

  // A page that learns the count with its own refresh puts that in `whileSeen`, and hears of failures in `onOutcome`.
  const self = { show, get, whileSeen: null, onOutcome: null };
  let timer, isAsking = false, failures = 0;

  async function askForCount() {
    const response = await get(document.querySelector("[data-count-url]").dataset.countUrl);
    const { waiting, latest } = await response.json();
    show(waiting, latest);
  }

  async function ask() {
    if (isAsking) return;
    isAsking = true;
    try {
      await ((!document.hidden && self.whileSeen) || askForCount)();
      failures = 0;
    } catch {
      failures += 1;
    }
    isAsking = false;
    self.onOutcome?.(failures);
    askLater();
  }

  function askLater() {
    const seconds = (document.hidden ? SECONDS_WHILE_HIDDEN : SECONDS_WHILE_SEEN) * 2 ** failures;
    clearTimeout(timer);
    timer = setTimeout(ask, Math.min(seconds, MOST_SECONDS) * 1000);
  }

  document.addEventListener("DOMContentLoaded", () => {
    const badge = document.querySelector("[data-count-url]");
    if (!badge) return;
    show(Number(badge.dataset.count));
    askLater();
    document.addEventListener("visibilitychange", () => (document.hidden ? askLater() : ask()));
    addEventListener("online", ask);
  });

  return self;
})();
