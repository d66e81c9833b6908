// Keeps a run's results up to date until it has finished.

(() => {
  "use strict";

  const POLL_MILLISECONDS = 1000;
  const region = document.querySelector("[data-rehearsal-progress]");
  if (!region) return;
  const results = region.querySelector(".r-results");
  const isOpen = () => ["running", "stalled"].includes(results.dataset.standing);

  function hide(selector, isHidden) {
    for (const element of document.querySelectorAll(selector)) element.hidden = isHidden;
  }

  // In place, so that a screen reader announces the status, and a result that is being read stays open.
  function show(latest) {
    results.dataset.standing = latest.dataset.standing;
    const [status, newStatus] = [results, latest].map((one) => one.querySelector("[role=status]"));
    status.className = newStatus.className;
    if (status.textContent !== newStatus.textContent) status.textContent = newStatus.textContent;
    results.querySelector("progress").replaceWith(latest.querySelector("progress"));

    const list = results.querySelector("[data-cards]");
    const cards = [...latest.querySelectorAll(".r-result")].map((card) => {
      const shown = document.getElementById(card.id);
      return shown?.dataset.status === card.dataset.status ? shown : card;
    });
    if (cards.some((card, index) => card !== list.children[index])) list.replaceChildren(...cards);

    const hasPassed = results.dataset.standing === "passed";
    hide("[data-until-passed]", hasPassed);
    hide("[data-once-passed]", !hasPassed);
    hide("[data-once-finished]", isOpen());
  }

  async function poll() {
    try {
      const response = await fetch(region.dataset.rehearsalProgress, { redirect: "error" });
      if (!response.ok) throw new Error(response.statusText);
      show(new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".r-results"));
      hide("[data-offline]", true);
    } catch {
      hide("[data-offline]", false);
    }
    if (isOpen()) setTimeout(poll, POLL_MILLISECONDS);
  }

  if (isOpen()) setTimeout(poll, POLL_MILLISECONDS);
})();
