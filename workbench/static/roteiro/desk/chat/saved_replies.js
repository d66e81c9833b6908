// The list of saved replies, opened by its button or by a "/" that starts a word. A tap inserts one, and sends nothing.

import { fetchFragment, request } from "./fragments.js";

const COMMAND = /(?<=^|\s)\/(?:[^\s/][^\n/]{0,30})?$/;
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export function offerSavedReplies(composer) {
  const button = composer.element.querySelector("[data-saved]");
  if (!button) return;
  const panel = composer.element.querySelector("#saved-replies");
  const results = panel.querySelector("[data-results]");
  const search = panel.querySelector("[type=search]");
  const saving = panel.querySelector("[data-saving]");
  const status = panel.querySelector("[role=status]");
  const box = composer.box("reply");
  let command = null; // What was typed from the "/" on, if that opened the list.

  const matches = () => [...results.querySelectorAll("li:not([hidden]) > button")];

  function filter() {
    const words = fold(command ? command[0].slice(1) : search.value).split(/\s+/);
    for (const item of results.querySelectorAll("li")) {
      item.hidden = !words.every((word) => fold(item.textContent).includes(word));
    }
    results.querySelector("[data-none]")?.toggleAttribute("hidden", matches().length > 0);
  }

  async function load() {
    try {
      const fresh = await fetchFragment(panel.dataset.url, composer);
      // Only if it has changed, or a reply could be redrawn under a finger.
      if (fresh.textContent !== results.textContent) results.replaceChildren(fresh);
    } catch {
      status.textContent = panel.dataset.failed;
    }
    filter();
  }

  function toggle(isOpen, typed = null) {
    if (isOpen && panel.hidden) {
      search.value = status.textContent = "";
      load();
    }
    command = typed;
    panel.hidden = !isOpen;
    button.setAttribute("aria-expanded", isOpen);
    search.parentElement.hidden = Boolean(command);
    if (saving) saving.hidden = Boolean(command) || !box.value.trim();
    filter();
  }

  function insert(choice) {
    if (command) box.setRangeText(choice.dataset.insert, command.index, command.index + command[0].length, "end");
    else composer.addToReply(choice.dataset.insert);
    composer.changed();
    toggle(false);
    box.focus();
  }

  async function save() {
    const name = saving.querySelector("input");
    try {
      const response = await request(panel.dataset.save, composer, { name: name.value, text: box.value });
      status.textContent = (await response.json()).message;
      if (!response.ok) return;
      name.value = "";
      saving.open = false;
      load();
    } catch {
      status.textContent = panel.dataset.failed;
    }
  }

  button.hidden = false;
  button.addEventListener("click", () => toggle(panel.hidden));
  search.addEventListener("input", filter);
  saving?.querySelector("button").addEventListener("click", save);
  results.addEventListener("click", ({ target }) => target.closest("[data-insert]") && insert(target.closest("[data-insert]")));
  box.addEventListener("input", () => {
    const typed = COMMAND.exec(box.value.slice(0, box.selectionStart));
    toggle(Boolean(typed), typed);
  });
  composer.forms.reply.addEventListener("sent", () => toggle(false));
  composer.element.addEventListener("keydown", (event) => {
    if (panel.hidden || event.ctrlKey || event.metaKey || event.isComposing) return;
    if (event.key === "Escape") toggle(false);
    const isChoosing = event.target === search || (event.target === box && command);
    if (event.key !== "Enter" || !isChoosing || !matches().length) return;
    event.preventDefault();
    insert(matches()[0]);
  });
}
