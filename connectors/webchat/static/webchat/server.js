// Talks to Roteiro as one visitor. There is no token, and nothing is stored, until the first message.

import { withStorage } from "./storage.js";

const TIMEOUT_MS = 15_000;
const PROBLEMS = { 404: "closed", 413: "tooLong", 429: "rateLimited" };

export class Problem extends Error {
  constructor(kind, retryAfterMs = 0) {
    super(kind);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

export class Server {
  #options;
  #token = null;
  #refusedToken = null;
  #etag = null;

  constructor(options) {
    this.#options = options;
  }

  /** The conversation as it is now, or null if it has not changed or begun. */
  async read() {
    if (!this.#findToken()) return null;
    const headers = this.#etag ? { "If-None-Match": this.#etag } : {};
    const answer = await this.#askAsVisitor({ headers });
    if (answer.status === 304) return null;
    if (answer.status === 401) return { messages: [], typing: false, person: null };
    const conversation = bodyOf(answer);
    this.#etag = answer.headers.get("ETag");
    return conversation;
  }

  async send({ id, text }) {
    const post = async () => {
      if (!this.#findToken()) await this.#getToken();
      const headers = { "Content-Type": "application/json" };
      return this.#askAsVisitor({ method: "POST", headers, body: JSON.stringify({ id, text }) });
    };
    const answer = await post();
    bodyOf(answer.status === 401 ? await post() : answer);
  }

  async #askAsVisitor(request) {
    const token = this.#token;
    const headers = { ...request.headers, Authorization: `Bearer ${token}` };
    const answer = await ask(this.#options.messagesUrl, { ...request, headers });
    if (answer.status === 401 && token === this.#token) {
      // The server's key has changed, so the next message starts a new conversation.
      this.#refusedToken = token;
      this.#token = this.#etag = null;
    }
    return answer;
  }

  #findToken() {
    if (!this.#token) {
      const stored = withStorage("localStorage", (storage) => storage.getItem(this.#options.storageKey));
      if (stored !== this.#refusedToken && /^[\w.-]+$/.test(stored ?? "")) this.#token = stored;
    }
    return this.#token;
  }

  async #getToken() {
    const { token } = bodyOf(await ask(this.#options.visitorsUrl, { method: "POST" }));
    if (this.#findToken()) return; // Another tab was quicker.
    this.#token = token;
    withStorage("localStorage", (storage) => storage.setItem(this.#options.storageKey, token));
  }
}

async function ask(url, request) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(url, { ...request, credentials: "omit", cache: "no-store", signal: abort.signal });
    return { status: response.status, headers: response.headers, text: await response.text() };
  } catch {
    throw new Problem("offline");
  } finally {
    clearTimeout(timer);
  }
}

function bodyOf({ status, headers, text }) {
  let body = null;
  try {
    body = JSON.parse(text);
  } catch {
    // A proxy's own error page. The status still says what happened.
  }
  if (body && status < 300) return body;
  const kind = body?.error?.code === "max_length" ? "tooLong" : (PROBLEMS[status] ?? "failed");
  throw new Problem(kind, 1000 * (Number(headers.get("Retry-After")) || 0));
}
