// Sends what is typed in the playground, and fetches the chat until the bot has answered.
"use strict";

(() => {
  const POLL_MILLISECONDS = 600;
  const panel = document.getElementById("playground");
  const form = panel.querySelector(":scope > form");
  const field = form.querySelector("textarea");
  const log = panel.querySelector("[role=log]");
  const warning = panel.querySelector("[role=alert]");
  let timer;
  let latest = 0;
  let hasSent = false;

  function warn(text) {
    warning.textContent = text ?? "";
    warning.hidden = !text;
  }

  // Rows that have not changed are kept, so that what the reader has opened stays open and is not read out again.
  function show(chat) {
    const shown = log.firstElementChild ?? log.appendChild(document.createElement("ol"));
    const rows = [...chat.children];
    rows.forEach((row) => (row.asSent = row.outerHTML));
    let same = 0;
    while (same < rows.length && shown.children[same]?.asSent === rows[same].asSent) same += 1;
    [...shown.children].slice(same).forEach((row) => row.remove());
    shown.append(...rows.slice(same));
  }

  async function load(body) {
    clearTimeout(timer);
    const request = ++latest;
    try {
      const response = await fetch(form.action, { method: body ? "POST" : "GET", body, redirect: "error" });
      if (!response.ok && response.status !== 400) throw new Error(response.statusText);
      const chat = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("ol");
      if (request === latest) {
        warn(chat.dataset.problem);
        const isBeingWatched = hasSent && form.getBoundingClientRect().top < innerHeight && panel.getBoundingClientRect().bottom > 0;
        show(chat);
        // The chat grows downwards, which would push the reply and the box off a phone's screen.
        if (isBeingWatched) form.scrollIntoView({ block: "nearest" });
        if ("answering" in chat.dataset) timer = setTimeout(load, POLL_MILLISECONDS);
      }
      return response.ok;
    } catch {
      warn(panel.dataset.offline);
      if (!body) timer = setTimeout(load, 5 * POLL_MILLISECONDS);
      return false;
    }
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    event.stopPropagation();
    const body = new FormData(form);
    const typed = field.value;
    field.value = "";
    hasSent = true;
    log.scrollTop = 0; // The end of a reversed column.
    if (!(await load(body))) field.value ||= typed;
  });

  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });

  log.addEventListener("click", (event) => {
    if (!event.target.closest("[data-start-over]")) return;
    const body = new FormData(form);
    body.set("start_over", "yes");
    load(body);
    field.focus();
  });

  document.getElementById("scenario_form")?.addEventListener("input", () => {
    panel.querySelector("[data-unsaved]").hidden = false;
  });

  load();
})();
