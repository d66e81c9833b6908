// Talks to Roteiro as one visitor. There is no token, and nothing is stored, until the first message.

import { withStorage } from "./storage.js";

const TIMEOUT_MS = 15_000;
const FILE_TIMEOUT_MS = 5 * 60_000;
const PROBLEMS = { 404: "closed", 413: "tooLong", 429: "rateLimited" };
const FILE_PROBLEMS = { 404: "closed", 413: "fileTooLarge", 429: "tooManyFiles" };
const PROBLEMS_BY_CODE = {
  max_length: "tooLong",
  file_too_large: "fileTooLarge",
  file_refused_type: "fileType",
  file_storage_failed: "tooManyFiles",
  file_empty: "fileDamaged",
  file_damaged: "fileDamaged",
};

/** The problems that are the message's own. */
export const REFUSALS = ["tooLong", "fileTooLarge", "fileType", "fileDamaged", "fileLost", "tooManyFiles"];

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
    const answer = await this.#askAsVisitor(this.#options.messagesUrl, { headers });
    if (answer.status === 304) return null;
    if (answer.status === 401) return { messages: [], typing: false, person: null };
    const conversation = bodyOf(answer);
    this.#etag = answer.headers.get("ETag");
    return conversation;
  }

  async send({ id, text, file }) {
    const post = async () => {
      if (!this.#findToken()) await this.#getToken();
      if (file) {
        const body = new FormData();
        for (const [name, value] of Object.entries({ id, text, file })) body.set(name, value);
        return this.#askAsVisitor(this.#options.filesUrl, { method: "POST", body, timeoutMs: FILE_TIMEOUT_MS });
      }
      const headers = { "Content-Type": "application/json" };
      return this.#askAsVisitor(this.#options.messagesUrl, { method: "POST", headers, body: JSON.stringify({ id, text }) });
    };
    const answer = await post();
    bodyOf(answer.status === 401 ? await post() : answer, file ? FILE_PROBLEMS : PROBLEMS);
  }

  async fetchFile(id) {
    const answer = await this.#askAsVisitor(`${this.#options.filesUrl}/${id}`, { isFile: true, timeoutMs: FILE_TIMEOUT_MS });
    if (answer.status !== 200) throw new Problem(PROBLEMS[answer.status] ?? "failed");
    return answer.content;
  }

  async #askAsVisitor(url, request) {
    const token = this.#token;
    const headers = { ...request.headers, Authorization: `Bearer ${token}` };
    const answer = await ask(url, { ...request, headers });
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

async function ask(url, { isFile, timeoutMs = TIMEOUT_MS, ...request }) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), timeoutMs);
  try {
    const response = await fetch(url, { ...request, credentials: "omit", cache: "no-store", signal: abort.signal });
    return { status: response.status, headers: response.headers, content: await (isFile ? response.blob() : response.text()) };
  } catch {
    throw new Problem("offline");
  } finally {
    clearTimeout(timer);
  }
}

function bodyOf({ status, headers, content }, problems = PROBLEMS) {
  let body = null;
  try {
    body = JSON.parse(content);
  } catch {
    // A proxy's own error page. The status still says what happened.
  }
  if (body && status < 300) return body;
  const kind = PROBLEMS_BY_CODE[body?.error?.code] ?? problems[status] ?? "failed";
  throw new Problem(kind, 1000 * (Number(headers.get("Retry-After")) || 0));
}
