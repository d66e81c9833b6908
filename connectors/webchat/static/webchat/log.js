// Draws the conversation. A message is added once and then left in place, so a screen reader says it once.

import { fromTemplate, isPicture } from "./parts.js";

const NEAR_END_PX = 60;
const SAME_RUN_MS = 5 * 60_000;

const byId = (id) => document.getElementById(id);

export class Log {
  #options;
  #parts;
  #retry;
  #nodes = new Map();
  #list = byId("log");
  #scroller = byId("scroller");
  #followsEnd = true;
  #lastTop = 0;

  constructor(options, parts, { retry }) {
    this.#parts = parts;
    this.#options = options;
    this.#retry = retry;
    this.#scroller.addEventListener("scroll", () => this.#noteScroll());
    byId("latest").addEventListener("click", () => this.goToEnd());
    new ResizeObserver(() => this.#follow()).observe(this.#scroller);
  }

  /** Call once the history is drawn, so that it is not all read aloud. */
  startAnnouncing() {
    setTimeout(() => this.#list.setAttribute("aria-live", "polite"));
  }

  /** Returns whether a reply is among what is new. */
  show({ messages, typing, person }) {
    const hasNewReply = messages.some(({ id, author }) => author !== "visitor" && !this.#nodes.has(id));
    let previous = null;
    for (const message of messages) {
      let node = this.#nodes.get(message.id);
      if (node?.dataset.hasOwnCopy) {
        // The server's copy shows where the original, such as a HEIC, does not.
        const isBetter = message.parts?.[0].isImage && !node.querySelector("img").naturalWidth;
        if (isBetter) node.querySelector(".part").replaceWith(...this.#drawParts(message));
        delete node.dataset.hasOwnCopy;
      } else if (!node) {
        node = this.#draw(message);
        if (previous) previous.after(node);
        else this.#list.insertBefore(node, this.#list.querySelector(".sending, .failed"));
      }
      this.#mark(node, "sent");
      previous = node;
    }
    byId("typing").hidden = !typing;
    setText(byId("typing-words"), typing ? this.#options.typing : "");
    setText(byId("person"), this.#options.person[person] ?? "");
    if (hasNewReply && !this.#followsEnd) byId("latest").hidden = false;
    this.#settle();
    return hasNewReply;
  }

  showOwn(message, status) {
    if (!this.#nodes.has(message.id)) this.#list.append(this.#draw(message));
    this.#mark(this.#nodes.get(message.id), status);
    this.#settle();
  }

  remove({ id }) {
    this.#nodes.get(id)?.remove();
    this.#nodes.delete(id);
    this.#settle();
  }

  goToEnd() {
    this.#followsEnd = true;
    byId("latest").hidden = true;
    this.#follow();
  }

  #drawParts({ parts = [], file }) {
    if (!file) return parts.map((part) => this.#parts.draw(part));
    return [this.#parts.draw({ type: "file", name: file.name, size: file.size, isImage: isPicture(file), blob: file })];
  }

  #draw(message) {
    const { id, author, text, html, at } = message;
    const node = fromTemplate("message");
    node.classList.add(author);
    Object.assign(node.dataset, { author, at: Date.parse(at) });
    node.querySelector(".author").textContent = this.#options.authors[author];
    Object.assign(node.querySelector("time"), { dateTime: at, textContent: describeTime(new Date(at)) });
    const bubble = node.querySelector(".bubble");
    if (author === "visitor") {
      bubble.append(...this.#drawParts(message));
      if (text) bubble.append(Object.assign(document.createElement("p"), { textContent: text }));
      if (message.file) node.dataset.hasOwnCopy = true;
    } else {
      bubble.classList.add("rich");
      bubble.innerHTML = html; // Made by the server, which escapes everything that is not its own markup.
      bubble.append(...this.#drawParts(message));
    }
    this.#nodes.set(id, node);
    return node;
  }

  #mark(node, status) {
    node.classList.toggle("sending", status === "sending");
    node.classList.toggle("failed", status === "failed");
    const failure = node.querySelector(".failure");
    if (status !== "failed") failure?.remove();
    else if (!failure) node.appendChild(fromTemplate("failure")).querySelector("button").onclick = this.#retry;
  }

  #settle() {
    for (const node of this.#list.children) {
      const before = node.previousElementSibling?.dataset;
      const continues = before?.author === node.dataset.author && node.dataset.at - before.at < SAME_RUN_MS;
      node.classList.toggle("continues", continues);
    }
    // Choices close once the visitor has answered. A disabled button would drop the keyboard's focus.
    let isAnswered = false;
    for (const node of [...this.#list.children].reverse()) {
      isAnswered ||= node.dataset.author === "visitor";
      for (const button of node.querySelectorAll(".options button")) button.ariaDisabled = isAnswered;
    }
    this.#follow();
  }

  #follow() {
    if (this.#followsEnd) this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  // Only scrolling up stops the following: the end also moves away when a keyboard opens.
  #noteScroll() {
    const { scrollHeight, scrollTop, clientHeight } = this.#scroller;
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) {
      this.#followsEnd = true;
      byId("latest").hidden = true;
    } else if (scrollTop < this.#lastTop) {
      this.#followsEnd = false;
    }
    this.#lastTop = scrollTop;
  }
}

/** Writing the same words again would make a screen reader repeat them. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function describeTime(time) {
  const day = time.toDateString() === new Date().toDateString() ? {} : { day: "numeric", month: "short" };
  return time.toLocaleString(document.documentElement.lang, { ...day, hour: "numeric", minute: "2-digit" });
}
