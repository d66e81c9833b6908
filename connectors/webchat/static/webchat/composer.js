// The box that the visitor writes in, and the file that goes with it.

import { describeSize, isPicture } from "./parts.js";
import { TabValue } from "./storage.js";

const COMPOSING_KEY_CODE = 229; // Safari's only sign that Enter is choosing a word in an input method.

export class Composer {
  #field = document.getElementById("text");
  #attached = document.getElementById("attached");
  #file = null;
  #options;
  #events;
  #draft;

  /** `events` has `send(text, file)` and `problem(kind)`. */
  constructor(options, events) {
    this.#draft = new TabValue(`${options.storageKey}.draft`);
    this.#options = options;
    this.#events = events;
    this.#field.addEventListener("input", () => this.#refresh());
    this.#field.addEventListener("keydown", (event) => {
      const isComposing = event.isComposing || event.keyCode === COMPOSING_KEY_CODE;
      if (event.key === "Enter" && !event.shiftKey && !isComposing) this.#submit(event);
    });
    this.#field.form.addEventListener("submit", (event) => this.#submit(event));
    // Taking the focus would close a phone's keyboard after every message.
    document.getElementById("send").addEventListener("mousedown", (event) => event.preventDefault());

    const [attach, chooser] = [document.getElementById("attach"), document.getElementById("chooser")];
    attach.addEventListener("click", () => chooser.click());
    chooser.addEventListener("change", () => {
      this.#choose(chooser.files[0]);
      chooser.value = "";
    });
    this.#field.addEventListener("paste", ({ clipboardData }) => {
      if (!clipboardData.types.includes("text/plain")) this.#choose(clipboardData.files[0]);
    });
    this.#attached.querySelector("img").addEventListener("error", (event) => (event.target.hidden = true));
    this.#attached.querySelector("button").addEventListener("click", () => {
      this.#attach(null);
      attach.focus();
    });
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

  putBack(text, file) {
    this.#field.value = [text, this.#field.value].filter(Boolean).join("\n");
    this.#attach(this.#file ?? file);
  }

  #choose(file) {
    if (!file || !this.#options.takesFiles) return;
    const limit = isPicture(file) || /\.hei[cf]$/i.test(file.name) ? this.#options.maxPhotoBytes : this.#options.maxFileBytes;
    if (file.size > limit) return this.#events.problem("fileTooLarge");
    this.#attach(file);
    this.offerFocus();
  }

  #attach(file) {
    const image = this.#attached.querySelector("img");
    URL.revokeObjectURL(image.src);
    this.#file = file;
    this.#attached.hidden = !file;
    image.hidden = !(file && isPicture(file));
    if (!image.hidden) image.src = URL.createObjectURL(file);
    this.#attached.querySelector("b").textContent = file?.name ?? "";
    this.#attached.querySelector("small").textContent = file ? describeSize(file.size) : "";
    document.getElementById("attached-words").textContent = file ? `${this.#options.attached} ${file.name}` : "";
    this.#refresh();
  }

  get #isTooLong() {
    return [...this.#field.value.trim()].length > this.#options.maxCharacters; // In code points, as the server counts.
  }

  #submit(event) {
    event.preventDefault();
    const text = this.#field.value.replace(/[\x1c-\x1f\x85]/g, " ").trim(); // These are blanks to the server too.
    const file = this.#file;
    if (!(text || file) || this.#isTooLong) return;
    this.#field.value = "";
    this.#attach(null);
    this.#events.send(text, file);
  }

  #refresh() {
    const field = this.#field;
    this.#draft.write(field.value);
    field.style.height = "auto";
    // A closed panel has no size.
    if (field.scrollHeight) field.style.height = `${field.scrollHeight + field.offsetHeight - field.clientHeight}px`;
    field.setAttribute("aria-invalid", this.#isTooLong);
    this.#events.problem(this.#isTooLong ? "tooLong" : null);
  }
}
