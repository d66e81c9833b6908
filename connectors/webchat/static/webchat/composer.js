// The box that the visitor writes in.

import { TabValue } from "./storage.js";

const COMPOSING_KEY_CODE = 229; // Safari's only sign that Enter is choosing a word in an input method.

export class Composer {
  #field = document.getElementById("text");
  #maxCharacters;
  #events;
  #draft;

  /** `events` has `send(text)` and `tooLong(isTooLong)`. */
  constructor({ maxCharacters, storageKey }, events) {
    this.#draft = new TabValue(`${storageKey}.draft`);
    this.#maxCharacters = maxCharacters;
    this.#events = events;
    this.#field.addEventListener("input", () => this.#refresh());
    this.#field.addEventListener("keydown", (event) => {
      const isComposing = event.isComposing || event.keyCode === COMPOSING_KEY_CODE;
      if (event.key === "Enter" && !event.shiftKey && !isComposing) this.#submit(event);
    });
    this.#field.form.addEventListener("submit", (event) => this.#submit(event));
    // Taking the focus would close a phone's keyboard after every message.
    document.getElementById("send").addEventListener("mousedown", (event) => event.preventDefault());
  }

  /** Not on a touch screen, where a keyboard would cover what there is to read. */
  offerFocus() {
    if (matchMedia("(pointer: fine)").matches) this.#field.focus();
  }

  /** What was half typed when the page was last left. Some browsers have put it back already. */
  restore() {
    this.#field.value ||= this.#draft.read() ?? "";
    if (this.#field.value) this.#refresh();
  }

  putBack(text) {
    this.#field.value = [text, this.#field.value].filter(Boolean).join("\n");
    this.#refresh();
  }

  get #isTooLong() {
    return [...this.#field.value.trim()].length > this.#maxCharacters; // In code points, as the server counts.
  }

  #submit(event) {
    event.preventDefault();
    const text = this.#field.value.replace(/[\x1c-\x1f\x85]/g, " ").trim(); // These are blanks to the server too.
    if (!text || this.#isTooLong) return;
    this.#field.value = "";
    this.#refresh();
    this.#events.send(text);
  }

  #refresh() {
    const field = this.#field;
    this.#draft.write(field.value);
    field.style.height = "auto";
    // A closed panel has no size.
    if (field.scrollHeight) field.style.height = `${field.scrollHeight + field.offsetHeight - field.clientHeight}px`;
    field.setAttribute("aria-invalid", this.#isTooLong);
    this.#events.tooLong(this.#isTooLong);
  }
}
