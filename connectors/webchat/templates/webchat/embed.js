// Adds a floating button that opens the chat in a frame. The chat itself loads on the first click.
((options) => {
  "use strict";
  const source = document.currentScript.src;
  const pageUrl = new URL(options.pageUrl, source);

  function element(tag, attributes, ...children) {
    const isDrawing = tag === "svg" || tag === "path";
    const node = isDrawing ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  const icon = element(
    "svg",
    { viewBox: "0 0 24 24", "aria-hidden": "true" },
    element("path", { class: "open", d: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z" }),
    element("path", { class: "close", d: "M6 9l6 6 6-6" }),
  );
  const button = element("button", { type: "button", "aria-label": options.title, "aria-expanded": "false" }, icon);
  const unread = element("span", { class: "unread", role: "status" });
  const frame = element("iframe", { title: options.title, hidden: "" });
  const style = element("link", { rel: "stylesheet", href: new URL(options.styleUrl, source) });
  const widget = element("div", { lang: options.language, hidden: "" }, button, unread, frame);
  const host = element("roteiro-chat", {});
  host.attachShadow({ mode: "open" }).append(style, widget); // Keeps the site's styles and ours apart.

  function tellChat() {
    frame.contentWindow.postMessage({ roteiro: frame.hidden ? "closed" : "opened" }, pageUrl.origin);
  }

  function setOpen(isOpen) {
    frame.hidden = !isOpen;
    button.setAttribute("aria-expanded", isOpen);
    unread.textContent = "";
    fitAboveKeyboard();
    if (frame.src) tellChat();
    else frame.src = pageUrl;
    (isOpen ? frame : button).focus();
  }

  // A phone's keyboard covers the page without resizing it, and a frame cannot see that from inside.
  function fitAboveKeyboard() {
    if (frame.hidden || !window.visualViewport) return;
    frame.style.setProperty("--visible-height", `${visualViewport.height * visualViewport.scale}px`);
    frame.style.setProperty("--visible-top", `${visualViewport.scale > 1 ? 0 : visualViewport.offsetTop}px`);
  }

  function mount() {
    if (!document.querySelector("roteiro-chat")) document.body.append(host);
  }

  style.addEventListener("load", () => (widget.hidden = false));
  button.addEventListener("click", () => setOpen(frame.hidden));
  window.visualViewport?.addEventListener("resize", fitAboveKeyboard);
  window.visualViewport?.addEventListener("scroll", fitAboveKeyboard);
  window.addEventListener("message", (event) => {
    if (event.source !== frame.contentWindow || event.origin !== pageUrl.origin) return;
    if (event.data?.roteiro === "ready") {
      frame.classList.add("ready");
      tellChat();
    }
    if (event.data?.roteiro === "close") setOpen(false);
    if (event.data?.roteiro === "reply" && frame.hidden) unread.textContent = options.unread;
  });
  if (document.body) mount();
  else document.addEventListener("DOMContentLoaded", mount);
})({{ options|safe }});
