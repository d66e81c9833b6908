// The list of messages. Updates are merged into it, and whatever the reader is looking at stays where it is.

const NEAR_THE_END_PIXELS = 48;
const drawn = new WeakMap();

// As the server drew it, before anything was unfolded. A form's token differs every time.
function markup(element) {
  if (!drawn.has(element)) drawn.set(element, element.outerHTML.replace(/csrfmiddlewaretoken" value="\w+/g, ""));
  return drawn.get(element);
}

// Only if it has changed, so that focus, a selection and a finger on a button are left alone.
export function redraw(old, fresh) {
  if (markup(old) === markup(fresh)) return;
  const folds = fresh.querySelectorAll("details");
  old.querySelectorAll("details").forEach((fold, index) => folds[index]?.toggleAttribute("open", fold.open));
  const focused = [...old.querySelectorAll("a, button")].indexOf(document.activeElement);
  const label = document.activeElement.textContent;
  old.replaceWith(fresh);
  if (focused < 0) return;
  // Never on another button, which a second press of the key would set off.
  const same = [...fresh.querySelectorAll("a, button")].find((control) => control.textContent === label);
  if (!same) fresh.tabIndex = -1;
  (same ?? fresh).focus({ preventScroll: true });
}

const moments = (list) => [...list.querySelectorAll(":scope > [data-id]")];
const idOf = (moment) => Number(moment?.dataset.id ?? 0);

export class Log {
  constructor(desk) {
    this.scroller = desk.querySelector(".r-scroller");
    this.list = desk.querySelector("#messages");
    this.unread = desk.querySelector(".r-unread");
    moments(this.list).forEach(markup);
    this.unread.addEventListener("click", () => this.toEnd());
    this.scroller.addEventListener("scroll", () => (this.unread.hidden ||= this.isAtEnd));
  }

  get lastId() {
    return idOf(moments(this.list).at(-1));
  }

  // Whether the reader has written `text` since the message with the id `after`.
  hasOwn(text, { after, isNote }) {
    const own = `[data-own]${isNote ? ".r-from-note" : ":not(.r-from-note)"} > p.r-text`;
    return moments(this.list).some((moment) => idOf(moment) > after && moment.querySelector(own)?.textContent === text.trim());
  }

  hasOwnFiles(uids, { after }) {
    const hasAll = (moment) => uids.every((uid) => moment.querySelector(`[data-own] [data-file="${uid}"]`));
    return moments(this.list).some((moment) => idOf(moment) > after && hasAll(moment));
  }

  // The column is reversed, so it is scrolled from its end.
  get isAtEnd() {
    return Math.abs(this.scroller.scrollTop) < NEAR_THE_END_PIXELS;
  }

  toEnd() {
    this.scroller.scrollTop = 0;
    this.unread.hidden = true;
  }

  // Runs `change`. A reader at the end stays at the end, and any other keeps the same message in the same place.
  keepingPlace(change, { followsEnd = true } = {}) {
    const follows = followsEnd && this.isAtEnd;
    const lastId = this.lastId;
    const edge = this.scroller.getBoundingClientRect().top;
    const anchor = moments(this.list).find((moment) => moment.getBoundingClientRect().bottom > edge);
    const top = anchor?.getBoundingClientRect().top;
    change();
    if (follows) return this.toEnd();
    const moved = anchor && document.getElementById(anchor.id);
    if (moved) this.scroller.scrollTop += moved.getBoundingClientRect().top - top;
    if (this.lastId > lastId) this.unread.hidden = false;
  }

  // Takes the latest page. Earlier ones that the reader has opened are kept, unless a gap would be left.
  merge(latest) {
    const fresh = moments(latest);
    fresh.forEach(markup);
    if (!document.getElementById(fresh[0]?.id)) return this.list.replaceChildren(...latest.children);
    const ids = new Set(fresh.map(idOf));
    for (const old of moments(this.list)) if (idOf(old) > idOf(fresh[0]) && !ids.has(idOf(old))) old.remove();
    let previous;
    for (const moment of fresh) {
      const old = document.getElementById(moment.id);
      if (old) redraw(old, moment);
      else previous.after(moment);
      previous = document.getElementById(moment.id);
    }
  }

  prepend(earlier, link) {
    if (!link.isConnected) return;
    const items = moments(earlier).length ? [...earlier.children] : [];
    items.forEach(markup);
    this.keepingPlace(() => link.closest("li").replaceWith(...items), { followsEnd: false });
  }
}

export function remember(element) {
  markup(element);
}
