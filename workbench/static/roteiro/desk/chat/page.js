// Keeps a conversation's page up to date, and presses its buttons without leaving it. The page also works without this.

import { Composer } from "./composer.js";
import { Log, redraw, remember } from "./log.js";
import { offerSavedReplies } from "./saved_replies.js";
import { offerSuggestions } from "./suggestion.js";

const POLL_MILLISECONDS = 2500;
const LONGEST_PAUSE_MILLISECONDS = 20000;
const PATIENCE_MILLISECONDS = 20000;
const NOTICE_MILLISECONDS = 6000;
const TONES = { success: "r-good", info: "r-info", warning: "r-warning", error: "r-bad" };

const desk = document.querySelector(".r-desk");
const words = desk.dataset;
const notices = desk.querySelector("#notices");
const connection = desk.querySelector("#connection");
const log = new Log(desk);
const boxes = desk.querySelector(".r-composer");
const composer = boxes && new Composer(boxes, desk.dataset.drafts);

let fingerprint = desk.dataset.fingerprint;
let presses = 0; // An update that was asked for before the latest press is out of date.
let isPressing = false;
let noticeTimer;

class Trouble extends Error {}

async function ask(url, options = {}) {
  const response = await fetch(url, {
    ...options,
    headers: { "X-Requested-With": "chat" },
    redirect: "manual",
    signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
  });
  if (response.type === "opaqueredirect" || response.status === 403) throw new Trouble(words.signedOut);
  if (response.status === 404) throw new Trouble(words.gone);
  if (response.status === 204) return {};
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const update = page.querySelector("[data-fingerprint]");
  if (!update) throw new Error(`HTTP ${response.status}`);
  return { update, isRefused: !response.ok };
}

function apply(update) {
  fingerprint = update.dataset.fingerprint;
  for (const name of document.querySelectorAll("h1 > a:last-of-type, #details [data-name]")) {
    if (name.textContent !== update.dataset.name) name.textContent = update.dataset.name;
  }
  log.keepingPlace(() => {
    for (const part of update.querySelectorAll("[data-part]")) redraw(document.getElementById(part.id), part);
    log.merge(update.querySelector("#messages"));
  });
}

// Good news goes away by itself. Anything else stays until the next press.
function tell(said) {
  clearTimeout(noticeTimer);
  const banners = said.map(({ level, text }) =>
    Object.assign(document.createElement("p"), { className: `r-banner ${TONES[level]}`, textContent: text }),
  );
  log.keepingPlace(() => notices.replaceChildren(...banners));
  if (!said.length) return;
  document.getElementById("details").togglePopover?.(false); // It would cover them.
  if (said.every(({ level }) => level === "success")) noticeTimer = setTimeout(tell, NOTICE_MILLISECONDS, []);
}

function confirmLostSends() {
  if (composer?.confirmFrom(log)) tell([{ level: "success", text: words.arrived }]);
}

function showConnection(problem) {
  if (connection.textContent === problem) return;
  log.keepingPlace(() => Object.assign(connection, { textContent: problem, hidden: !problem }));
}

async function press(form, button) {
  const body = new FormData(form);
  if (button?.name) body.set(button.name, button.value);
  const text = form.elements.text?.value;
  body.set("last_seen", text === undefined ? log.lastId : composer.sending(form, log.lastId));
  try {
    const { update, isRefused } = await ask(button?.getAttribute("formaction") ?? form.action, { method: "POST", body });
    if (isRefused) composer?.refused(form);
    const isOffered = update.dataset.offered.split(" ").includes(composer?.editing);
    if (!isRefused && text !== undefined) composer.sent(form, text);
    else if (!isRefused) form.reset();
    else if (form.id === "edit" && !isOffered) composer.turnEditIntoReply();
    apply(update);
    tell([...update.querySelector("#notices").children].map((p) => ({ level: p.dataset.level, text: p.textContent })));
    if (!isRefused && (text !== undefined || button?.getAttribute("formaction")?.endsWith("/approve/"))) log.toEnd();
  } catch (error) {
    tell([{ level: "error", text: error instanceof Trouble ? error.message : words.failed }]);
  }
}

async function onSubmit(event) {
  const form = event.target;
  if (!form.hasAttribute("data-live")) return;
  event.preventDefault();
  if (isPressing) return;
  const busy = form.hidden ? desk : form;
  isPressing = true;
  presses += 1;
  busy.setAttribute("aria-busy", "true");
  if (form.id !== "reply" || (await composer.attachments.settle())) await press(form, event.submitter);
  busy.removeAttribute("aria-busy");
  isPressing = false;
}

async function showEarlier(link) {
  try {
    const { update } = await ask(desk.dataset.updates + link.search);
    log.prepend(update.querySelector("#messages"), link);
  } catch (error) {
    tell([{ level: "error", text: error instanceof Trouble ? error.message : words.failed }]);
  }
}

function onClick(event) {
  // By the second half of a double tap, another button may have taken the place of the first.
  if (event.detail > 1 && event.target.closest("[formaction], #onward a")) return event.preventDefault();
  const link = event.target.closest("[data-edit], [data-earlier]");
  if (!link) return;
  event.preventDefault();
  if (link.dataset.edit) composer.startEdit(link.dataset.edit, link.dataset.text);
  else showEarlier(link);
}

// Resolves after `milliseconds`, or as soon as the page is looked at or the connection is back.
function pause(milliseconds) {
  const over = new AbortController();
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    document.addEventListener("visibilitychange", resolve, { signal: over.signal });
    window.addEventListener("online", resolve, { signal: over.signal });
  }).then(() => over.abort());
}

async function keepUpToDate() {
  let failures = 0;
  for (;;) {
    await pause(Math.min(POLL_MILLISECONDS * 2 ** failures, LONGEST_PAUSE_MILLISECONDS));
    if (document.hidden || isPressing) continue;
    const pressesBefore = presses;
    try {
      const { update } = await ask(`${desk.dataset.updates}?seen=${fingerprint}`);
      if (update && presses === pressesBefore) {
        apply(update);
        confirmLostSends();
      }
      failures = 0;
      showConnection("");
    } catch (error) {
      failures += 1;
      if (error instanceof Trouble) showConnection(error.message);
      else if (failures > 1) showConnection(words.offline);
    }
  }
}

if (desk.dataset.updates) {
  desk.querySelectorAll("[data-part]").forEach(remember);
  desk.addEventListener("submit", onSubmit);
  desk.addEventListener("click", onClick);
  // Pressing "Send" must not take the focus from the box, or a phone would put its keyboard away.
  boxes?.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
  if (composer) {
    offerSavedReplies(composer);
    offerSuggestions(composer, log.list);
  }
  if (location.search) history.replaceState(null, "", desk.dataset.address);
  confirmLostSends();
  keepUpToDate();
}
