// The chat's surroundings: the embed script's panel, or the browser's own window.

export class Frame {
  isEmbedded = window.parent !== window;
  #isClosed = false;

  constructor({ opened }) {
    if (this.isEmbedded) this.#listenToPanel(opened);
    else fitAboveKeyboard();
  }

  get isHidden() {
    return document.hidden || this.#isClosed;
  }

  /** Any site may hear these signals, so they never carry what was said. */
  tell(signal) {
    if (this.isEmbedded) window.parent.postMessage({ roteiro: signal }, "*");
  }

  #listenToPanel(opened) {
    const close = document.getElementById("close");
    close.addEventListener("click", () => this.tell("close"));
    window.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.isComposing && !document.querySelector("dialog[open]")) this.tell("close");
    });
    window.addEventListener("message", ({ source, data }) => {
      if (source !== window.parent || !["opened", "closed"].includes(data?.roteiro)) return;
      close.hidden = false; // A plain iframe has nothing to close, and never says this.
      this.#isClosed = data.roteiro === "closed";
      if (!this.#isClosed) opened();
    });
    this.tell("ready");
  }
}

// Safari's keyboard covers the page without resizing it.
function fitAboveKeyboard() {
  const fit = () => {
    const { height, offsetTop, scale } = window.visualViewport;
    document.body.style.setProperty("--visible-height", `${height * scale}px`);
    document.body.style.setProperty("--visible-top", `${scale > 1 ? 0 : offsetTop}px`);
  };
  window.visualViewport?.addEventListener("resize", fit);
  window.visualViewport?.addEventListener("scroll", fit);
}
