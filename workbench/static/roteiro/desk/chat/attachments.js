// The files attached to a reply. Each is uploaded as soon as it is chosen, and from then on is only a signed
// reference, which is kept with the draft.

const UPLOAD_MILLISECONDS = 5 * 60_000;

class Refusal extends Error {}

export class Attachments {
  #items = [];
  #uploads = Promise.resolve();

  constructor(form, { changed }) {
    this.form = form;
    this.changed = changed;
    this.panel = form.querySelector(".r-attaching");
    this.words = this.panel.dataset;
    this.list = this.panel.querySelector(".r-attached");
    this.problem = this.panel.querySelector("[role=alert]");
    this.toggle = form.querySelector(".r-attach");
    this.menu = form.querySelector("#attach-menu");
    this.picker = document.querySelector("#knowledge-files");
    this.hint = form.elements.text.placeholder;

    this.toggle.hidden = false;
    this.toggle.addEventListener("click", () => this.#showMenu(this.menu.hidden));
    for (const button of this.menu.querySelectorAll("[data-opens]")) {
      button.addEventListener("click", () => document.getElementById(button.dataset.opens).click());
    }
    const takeChosen = (event) => {
      event.stopPropagation(); // The theme listens to every file input, and fails on one that is not its own widget.
      this.#addFiles([...event.target.files]);
      event.target.value = "";
    };
    this.panel.addEventListener("change", takeChosen, { capture: true });
    document.addEventListener("click", ({ target }) => target.closest(".r-attach") || this.#showMenu(false));
    form.addEventListener("keydown", ({ key }) => key === "Escape" && this.#showMenu(false));
    this.menu.querySelector("[data-knowledge]").addEventListener("click", () => this.#openPicker());
    this.picker.addEventListener("click", (event) => this.#pick(event));
    this.picker.querySelector("input").addEventListener("input", () => this.#loadPicker());
    form.addEventListener("paste", (event) => {
      // A spreadsheet's cells are copied as a picture too, and are meant as text.
      if (!event.clipboardData.types.includes("text/plain")) this.#addFiles([...event.clipboardData.files]);
    });
    for (const name of ["dragover", "drop"]) {
      form.closest(".r-desk").addEventListener(name, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        if (name === "drop" && form.offsetParent) this.#addFiles([...event.dataTransfer.files]);
      });
    }
    window.addEventListener("beforeunload", (event) => this.#items.some((item) => item.file) && event.preventDefault());
  }

  get uids() {
    return this.#items.map((item) => item.uid);
  }

  get draft() {
    return this.#items.map(({ uid, ref, name, size, preview }) => ({ uid, ref, name, size, preview }));
  }

  restore(kept = []) {
    for (const item of kept) this.#add({ ...item, error: item.ref ? "" : this.words.interrupted });
  }

  // Waits for the uploads, and says whether every file can be sent.
  async settle() {
    for (let awaited; awaited !== this.#uploads; ) await (awaited = this.#uploads);
    const isReady = this.#items.every((item) => item.ref);
    this.problem.textContent = isReady ? "" : this.words.unready;
    return isReady;
  }

  removeSent(uids) {
    for (const item of this.#items.filter(({ uid }) => uid && uids.includes(uid))) this.#remove(item);
  }

  #showMenu(isShown) {
    if (!isShown && this.menu.contains(document.activeElement)) this.toggle.focus();
    this.menu.hidden = !isShown;
    this.toggle.setAttribute("aria-expanded", isShown);
  }

  #hasRoom() {
    const hasRoom = this.#items.length < Number(this.words.maxFiles);
    this.problem.textContent = hasRoom ? "" : this.words.tooMany;
    return hasRoom;
  }

  #addFiles(files) {
    for (const file of files) {
      if (!this.#hasRoom()) break;
      const isTooLarge = file.size > Number(this.words.maxBytes);
      const item = this.#add({ name: file.name, ...(isTooLarge ? { error: this.words.tooLarge } : { file }) });
      if (item.file) this.#queue(item);
    }
    this.changed();
  }

  #add(item) {
    item.node = this.panel.querySelector("template").content.firstElementChild.cloneNode(true);
    item.node.querySelector("[data-retry]").addEventListener("click", () => this.#queue(item));
    item.node.querySelector("img").addEventListener("error", (event) => (event.target.hidden = true));
    item.node.querySelector("[data-remove]").addEventListener("click", () => {
      if (item.node.contains(document.activeElement)) this.toggle.focus();
      this.#remove(item);
      this.changed();
    });
    this.#items.push(item);
    this.list.append(item.node);
    this.#draw(item);
    item.node.scrollIntoView({ block: "nearest" });
    return item;
  }

  #remove(item) {
    item.abort?.abort();
    item.node.remove();
    this.#items = this.#items.filter((other) => other !== item);
    this.problem.textContent = "";
    this.#drawBox();
  }

  #draw({ node, name, size, ref, preview, error, file }) {
    node.classList.toggle("r-refused", Boolean(error));
    node.querySelector("b").textContent = name;
    node.querySelector("small").textContent = error || (ref ? size : this.words.uploading);
    node.querySelector("[data-retry]").hidden = !(error && file);
    node.querySelector("[data-remove]").setAttribute("aria-label", `${this.words.remove} ${name}`);
    Object.assign(node.querySelector("input"), { value: ref ?? "", disabled: !ref });
    if (preview) Object.assign(node.querySelector("img"), { src: preview, hidden: false });
    this.#drawBox();
  }

  #drawBox() {
    const isEmpty = this.#items.length === 0;
    Object.assign(this.form.elements.text, { required: isEmpty, placeholder: isEmpty ? this.hint : this.words.caption });
  }

  // One at a time, so that a slow connection finishes the first.
  #queue(item) {
    this.problem.textContent = "";
    this.#draw(Object.assign(item, { error: "", abort: new AbortController() }));
    this.#uploads = this.#uploads.then(async () => {
      try {
        Object.assign(item, await this.#upload(item), { file: null });
      } catch (error) {
        Object.assign(item, error instanceof Refusal ? { error: error.message, file: null } : { error: this.words.failed });
      }
      this.#draw(item);
      if (item.error) item.node.scrollIntoView({ block: "nearest" });
      this.changed();
    });
  }

  async #upload({ file, abort }) {
    const timer = setTimeout(() => abort.abort(), UPLOAD_MILLISECONDS);
    const response = await this.#ask(() => {
      const body = new FormData();
      body.set("csrfmiddlewaretoken", this.form.elements.csrfmiddlewaretoken.value);
      body.set("file", file);
      return fetch(this.words.upload, { method: "POST", body, redirect: "manual", signal: abort.signal });
    }).finally(() => clearTimeout(timer));
    if (response.status === 413) throw new Refusal(this.words.proxyRefused);
    const answer = await response.json();
    if (response.status >= 500) throw new Error(answer.error.message); // Worth another try.
    if (!response.ok) throw new Refusal(answer.error.message);
    return answer;
  }

  // The sign-in page would lose a file that is not uploaded yet, so the password is asked for in place.
  async #ask(request) {
    const response = await request();
    const isSignedOut = response.type === "opaqueredirect" || response.status === 403;
    return isSignedOut && (await ensureSignedIn()) ? request() : response;
  }

  #openPicker() {
    this.#showMenu(false);
    this.picker.showModal();
    this.#loadPicker();
  }

  async #loadPicker() {
    const [search, results] = [this.picker.querySelector("input"), this.picker.querySelector("[data-results]")];
    const asked = search.value;
    const html = await this.#ask(() => fetch(`${this.picker.dataset.url}?${new URLSearchParams({ q: asked })}`, { redirect: "manual" }))
      .then((response) => response.ok && response.text())
      .catch(() => false);
    if (asked !== search.value) return;
    if (html) results.innerHTML = html;
    else results.textContent = this.picker.dataset.failed;
  }

  #pick({ target }) {
    const chosen = target.closest("[data-ref]")?.dataset;
    if (chosen || target.closest("[data-close]")) this.picker.close();
    if (!chosen || this.uids.includes(chosen.uid) || !this.#hasRoom()) return;
    this.#add({ ...chosen });
    this.changed();
  }
}
