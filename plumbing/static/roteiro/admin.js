// Small conveniences. The server checks everything again, so none of them is a safeguard.
"use strict";

// Shows a field only while its switch, such as an agent's kind, is set to a choice that uses it.
function showRelevantFields() {
  for (const field of document.querySelectorAll("[data-shown-for]")) {
    const choice = field.form.elements[field.dataset.switch].value;
    const row = field.closest(".form-row");
    const isRelevant = field.dataset.shownFor.split(" ").includes(choice);
    row.hidden = !isRelevant && field.getAttribute("aria-invalid") !== "true";
  }
  for (const note of document.querySelectorAll("[data-note-for]")) {
    note.hidden = note.closest("form").elements[note.dataset.switch].value !== note.dataset.noteFor;
  }
}

// On a phone, the reason may be several screens down.
function showWhyNotSaved() {
  const reason = document.querySelector('.r-conflicts, form[id$="_form"] [id^="id_"][id$="_error"]');
  reason?.scrollIntoView({ block: reason.matches(".r-conflicts") ? "start" : "center" });
}

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  if (navigator.clipboard) await navigator.clipboard.writeText(code.textContent);
  else document.execCommand("copy"); // Plain HTTP has no clipboard API.
  button.textContent = button.dataset.copied;
}

document.addEventListener("DOMContentLoaded", () => {
  showRelevantFields();
  showWhyNotSaved();
  // Reloading a page that answered a POST would post it again, and make a second secret.
  const shownOnce = document.querySelector("[data-reload-as]");
  if (shownOnce) history.replaceState(null, "", shownOnce.dataset.reloadAs);
});

document.addEventListener("change", showRelevantFields);

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.confirm && !confirm(button.dataset.confirm)) event.preventDefault();
  if (button?.dataset.copied) copy(button);
});

// A second tap on a slow connection must not send a reply twice.
const DOUBLE_TAP_MILLISECONDS = 5000;
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[method=post]")) return; // A field named "method" hides `form.method`.
  if (Date.now() - (form.dataset.sentAt ?? 0) < DOUBLE_TAP_MILLISECONDS) event.preventDefault();
  else form.dataset.sentAt = Date.now();
});

// Regions marked `data-polls` follow work on the server with htmx, and show their `data-offline` while that fails.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { xhr, requestConfig } = detail;
  const isSignedOut = new URL(xhr.responseURL).pathname !== requestConfig.path; // The browser followed a redirect.
  if (isSignedOut && requestConfig.elt.closest("[data-polls]")) Object.assign(detail, { shouldSwap: false, isError: true });
});

document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  target.closest("[data-polls]")?.querySelector("[data-offline]").toggleAttribute("hidden", Boolean(detail.successful));
});

// Contents that read the same are left alone, since a screen reader announces each write.
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  if (detail.fragment instanceof Element && detail.fragment.textContent === detail.target.textContent) detail.shouldSwap = false;
});
