// Sends what is typed in the playground, and fetches the chat until the bot has answered.
"use strict";

(() => {
  const POLL_MILLISECONDS = 600;
  const panel = document.getElementById("playground");
  const form = panel.querySelector(":scope > form");
  const field = form.querySelector("textarea");
  const log = panel.querySelector("[role=log]");
  const warning = panel.querySelector("[role=alert]");
  const speaker = form.elements["play-speaker"];
  const replying = form.querySelector(".r-replying");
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
    const wasOpen = shown.querySelector("#memory")?.open;
    [...shown.children].slice(same).forEach((row) => row.remove());
    shown.append(...rows.slice(same));
    if (wasOpen) shown.querySelector("#memory")?.setAttribute("open", "");
  }

  // The chat lists a group's people with the latest to speak first. They are offered in the order that they joined.
  function offerSpeakers() {
    const people = [...log.querySelectorAll("[data-speaker]")].map((one) => new Option(one.textContent, one.dataset.speaker));
    const known = [...speaker.options].slice(0, -1);
    if (people.length === known.length && people.every((one) => known.some(({ value }) => value === one.value))) return;
    const picked = people[0]?.value ?? "";
    speaker.replaceChildren(...people.sort((one, other) => one.value - other.value), speaker.lastElementChild);
    speaker.value = picked;
  }

  function replyTo(id, quote) {
    form.elements["play-reply_to"].value = id;
    replying.querySelector("[data-quote]").textContent = quote;
    replying.hidden = !id;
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
        offerSpeakers();
        // The chat grows downwards, which would push the reply and the box off a phone's screen.
        if (isBeingWatched) form.scrollIntoView({ block: "nearest" });
        if ("answering" in chat.dataset) timer = setTimeout(load, POLL_MILLISECONDS);
      }
      return response.ok;
    } catch {
      warn(panel.dataset.offline);
      if (body) ensureSignedIn();
      else timer = setTimeout(load, 5 * POLL_MILLISECONDS);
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
    if (!(await load(body))) {
      field.value ||= typed;
      return;
    }
    replyTo("", "");
    form.elements["play-mentions_bot"].checked = false;
    form.elements["play-new_name"].value = "";
  });

  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });

  replying.querySelector("button").addEventListener("click", () => replyTo("", ""));

  log.addEventListener("click", (event) => {
    const quoted = event.target.closest("[data-reply-to]");
    if (!quoted) return;
    replyTo(quoted.dataset.replyTo, quoted.dataset.quote);
    field.focus();
  });

  log.addEventListener("click", (event) => {
    if (!event.target.closest("[data-start-over]")) return;
    const body = new FormData(form);
    body.set("start_over", "yes");
    load(body);
    replyTo("", "");
    field.focus();
  });

  document.getElementById("scenario_form")?.addEventListener("input", () => {
    panel.querySelector("[data-unsaved]").hidden = false;
  });

  load();
})();
