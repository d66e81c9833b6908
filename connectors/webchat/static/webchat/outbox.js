// The visitor's messages that the server has not confirmed. They leave in order, and a retry keeps its id.

import { REFUSALS, Problem } from "./server.js";
import { TabValue } from "./storage.js";

export class Outbox {
  #server;
  #events;
  #stored;
  #unsent;
  #isSending = false;

  /** `events` has `status(message, name)`, `sent()`, `failed(problem)` and `refused(message, kind)`. */
  constructor({ storageKey }, server, events) {
    this.#server = server;
    this.#events = events;
    this.#stored = new TabValue(`${storageKey}.unsent`);
    this.#unsent = this.#stored.read() ?? [];
    this.#markAll("sending");
  }

  get isEmpty() {
    return this.#unsent.length === 0;
  }

  get hasFile() {
    return this.#unsent.some((message) => message.file);
  }

  add(text, file = null) {
    this.#unsent.push({ id: randomId(), author: "visitor", text, file, hadFile: Boolean(file), at: new Date().toISOString() });
    this.#store();
    this.flush();
  }

  /** A send that seemed to fail may have arrived all the same. */
  confirm(ids) {
    this.#unsent = this.#unsent.filter((message) => !ids.includes(message.id));
    this.#store();
  }

  async flush() {
    this.#markAll("sending");
    if (this.#isSending) return;
    this.#isSending = true;
    try {
      while (!this.isEmpty) await this.#send(this.#unsent[0]);
    } catch (problem) {
      this.#markAll("failed");
      if (!this.isEmpty) this.#events.failed(problem);
    } finally {
      this.#isSending = false;
    }
  }

  async #send(message) {
    try {
      if (message.hadFile && !message.file) throw new Problem("fileLost");
      await this.#server.send(message);
      this.#events.status(message, "sent");
      this.#events.sent();
    } catch (problem) {
      if (!REFUSALS.includes(problem.kind)) throw problem;
      this.#events.refused(message, problem.kind); // A retry would fail too, and hold up the rest.
    }
    this.confirm([message.id]);
  }

  // A file does not outlast a reload.
  #store() {
    this.#stored.write(this.#unsent.map((message) => ({ ...message, file: null })));
  }

  #markAll(status) {
    for (const message of this.#unsent.filter(({ file, hadFile }) => file || !hadFile)) this.#events.status(message, status);
  }
}

// `crypto.randomUUID` exists only on HTTPS.
function randomId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
