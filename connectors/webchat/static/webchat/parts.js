// Draws what a message holds besides its text: files, a location and choices.

export const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

const REVOKE_AFTER_MS = 60_000;

export class Parts {
  #options;
  #events;
  #viewer = document.getElementById("viewer");
  #loaders = new WeakMap();
  #nearby;

  /** `events` has `fetchFile(id)` and `choose(text)`. */
  constructor(options, events) {
    this.#options = options;
    this.#events = events;
    this.#viewer.addEventListener("click", () => this.#viewer.close());
    const load = (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && this.#loaders.get(target)());
    this.#nearby = new IntersectionObserver(load, { root: document.getElementById("scroller"), rootMargin: "400px" });
  }

  draw(part) {
    const node = fromTemplate(part.type);
    const words = node.querySelector(".rich");
    if (part.html) words.innerHTML = part.html; // Made by the server, like a reply's text.
    else words?.remove();
    if (part.type === "file") this.#drawFile(node, part);
    if (part.type === "location") drawLocation(node, part);
    if (part.type === "choices") this.#drawChoices(node, part);
    return node;
  }

  // A file needs the visitor's token, which a link or an <img> cannot send. One just chosen is at hand as `blob`.
  #drawFile(node, { id, name, size, isImage, blob }) {
    const [picture, download, note] = [".picture", ".download", "small"].map((selector) => node.querySelector(selector));
    const image = Object.assign(picture.querySelector("img"), { alt: name });
    const showAsImage = (isShown) => ([picture.hidden, download.hidden] = [!isShown, isShown]);
    const read = async () => {
      try {
        const content = blob ?? (await this.#events.fetchFile(id));
        note.textContent = describeSize(size);
        return content;
      } catch (problem) {
        note.textContent = this.#options.problems[problem.kind === "closed" ? "fileGone" : "fileFailed"];
        showAsImage(false);
        return null;
      }
    };
    node.querySelector("b").textContent = name;
    note.textContent = describeSize(size);
    showAsImage(isImage);
    image.addEventListener("error", () => showAsImage(false));
    picture.addEventListener("click", () => {
      if (!image.src) return;
      Object.assign(this.#viewer.querySelector("img"), { src: image.src, alt: name });
      this.#viewer.showModal();
    });
    download.addEventListener("click", async () => {
      if (download.ariaBusy) return;
      download.ariaBusy = "true";
      const content = await read();
      download.ariaBusy = null;
      if (content) save(content, name);
    });
    if (!isImage) return;
    this.#loaders.set(picture, async () => {
      this.#nearby.unobserve(picture);
      const content = await read();
      if (content) image.src = URL.createObjectURL(content);
    });
    this.#nearby.observe(picture);
  }

  #drawChoices(node, { options }) {
    for (const option of options) {
      const button = Object.assign(document.createElement("button"), { type: "button", dir: "auto", textContent: option });
      button.addEventListener("click", () => button.ariaDisabled === "true" || this.#events.choose(option));
      node.querySelector(".options").append(button);
    }
  }
}

function drawLocation(node, { name, address, url }) {
  if (name) node.querySelector("b").textContent = name;
  node.querySelector(".address").textContent = address;
  node.querySelector("a").href = url;
}

// With no type of its own, so that the browser can only save it.
function save(content, name) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_AFTER_MS);
}

/** Never an SVG, which is a page when it is opened by itself. */
export function isPicture(file) {
  return /^image\/(jpeg|png|gif|webp|heic|heif|avif)$/.test(file.type);
}

export function describeSize(bytes) {
  const [unit, amount] = bytes < 1024 ** 2 ? ["kilobyte", Math.ceil(bytes / 1024)] : ["megabyte", bytes / 1024 ** 2];
  return amount.toLocaleString(document.documentElement.lang, { style: "unit", unit, maximumFractionDigits: 1 });
}
