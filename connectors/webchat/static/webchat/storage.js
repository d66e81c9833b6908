// Browsers may deny storage to a frame from another site. What would be stored then lasts as long as the page.

export function withStorage(name, use) {
  try {
    return use(window[name]);
  } catch {
    return null;
  }
}

/** A value that outlasts a reload, and goes when the tab is closed. An empty one is not stored. */
export class TabValue {
  #key;

  constructor(key) {
    this.#key = key;
  }

  read() {
    return withStorage("sessionStorage", (storage) => JSON.parse(storage.getItem(this.#key)));
  }

  write(value) {
    withStorage("sessionStorage", (storage) =>
      value.length ? storage.setItem(this.#key, JSON.stringify(value)) : storage.removeItem(this.#key),
    );
  }
}
