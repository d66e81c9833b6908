// "Suggest a reply". The draft goes into the box by itself only if the box is empty, and is never sent from here.

import { fetchFragment } from "./fragments.js";

const POLL_MILLISECONDS = 700;
const MOST_FAILURES = 4;

export function offerSuggestions(composer, messages) {
  const panel = composer.element.querySelector("#suggestion");
  const button = composer.element.querySelector("[data-suggest]");
  const results = panel.querySelector("[data-results]");
  const box = composer.box("reply");
  let round = 0; // Closing the panel, or asking again, ends the wait for an earlier answer.

  function close() {
    round += 1;
    panel.hidden = true;
    button.disabled = false;
  }

  function use() {
    composer.addToReply(results.firstElementChild.dataset.text);
    results.querySelector("[data-offer]").hidden = true;
  }

  function markIfOutdated() {
    const last = [...messages.querySelectorAll(".r-from-customer")].at(-1)?.closest("[data-id]");
    const isOutdated = Number(last?.dataset.id) > Number(results.firstElementChild?.dataset.after);
    results.querySelector("[data-outdated]")?.toggleAttribute("hidden", !isOutdated);
  }

  function show(fragment) {
    if (fragment.outerHTML !== results.innerHTML) results.replaceChildren(fragment);
    panel.hidden = false;
    if (fragment.dataset.state === "ready" && !box.value.trim()) use();
    markIfOutdated();
  }

  async function suggest() {
    const own = ++round;
    button.disabled = true;
    let fragment = await fetchFragment(panel.dataset.start, composer, {}).catch(() => null);
    for (let failures = 0; own === round && fragment; ) {
      show(fragment);
      if (fragment.dataset.state !== "writing") break;
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      const fresh = await fetchFragment(panel.dataset.url, composer).catch(() => null);
      failures = fresh ? 0 : failures + 1;
      if (fresh || failures === MOST_FAILURES) fragment = fresh;
    }
    if (own !== round) return;
    if (!fragment) show(Object.assign(document.createElement("p"), { textContent: panel.dataset.failed }));
    button.disabled = false;
  }

  button.hidden = false;
  button.addEventListener("click", suggest);
  panel.addEventListener("click", ({ target }) => {
    if (target.closest("[data-close]")) close();
    if (target.closest("[data-use]")) use();
  });
  composer.forms.reply.addEventListener("sent", close);
  new MutationObserver(markIfOutdated).observe(messages, { childList: true });
}
