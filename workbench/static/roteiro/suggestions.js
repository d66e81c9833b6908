// Starts the suggestions on arrival, and follows their progress until the page has them.
"use strict";

const POLL_MILLISECONDS = 1000;

async function follow(card) {
  const status = card.querySelector("[role=status]");
  let text = card.dataset.offline;
  try {
    const response = await fetch(card.dataset.progressUrl);
    // Signed out, or the scenario is gone: the page itself says which.
    if (response.redirected || [403, 404].includes(response.status)) return location.reload();
    const progress = await response.json();
    if (!progress.is_working) return location.reload();
    card.querySelector("progress").hidden = progress.is_stalled;
    text = progress.status;
  } catch {
    // The server may be restarting, and the work outlives that.
  }
  if (status.textContent !== text) status.textContent = text; // A screen reader announces each write.
  setTimeout(follow, POLL_MILLISECONDS, card);
}

// Posted in the background, so that Back leads to the editor and not to a page that starts again.
async function start(form) {
  form.querySelector("button").disabled = true;
  const response = await fetch(location.href, { method: "POST", body: new FormData(form) }).catch(() => null);
  if (response?.ok) location.reload();
  else form.querySelector("button").disabled = false;
}

document.querySelectorAll("[data-starts-itself]").forEach(start);
document.querySelectorAll("[data-progress-url]").forEach(follow);
