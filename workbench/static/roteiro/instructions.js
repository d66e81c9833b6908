// The box for a scenario's instructions: a counter, full screen, and variables that a tap inserts.
"use strict";

document.addEventListener("DOMContentLoaded", () => {
  const holder = document.querySelector(".r-instructions");
  if (!holder) return;
  const area = holder.querySelector("textarea");
  const counter = holder.querySelector("[data-counter]");
  const toggle = holder.querySelector("[data-other-label]");
  const limit = Number(holder.dataset.limit);
  const numbers = new Intl.NumberFormat(document.documentElement.lang);

  function count() {
    const length = [...area.value].length;
    counter.textContent = counter.dataset.counter.replace("{length}", numbers.format(length)).replace("{limit}", numbers.format(limit));
    counter.classList.toggle("r-delete", length > limit);
  }

  function toggleFullScreen() {
    holder.classList.toggle("r-full-screen");
    [toggle.textContent, toggle.dataset.otherLabel] = [toggle.dataset.otherLabel, toggle.textContent];
    area.focus();
  }

  function insert(text) {
    area.focus();
    // Unlike setRangeText, this can be undone.
    if (document.execCommand("insertText", false, text)) return;
    area.setRangeText(text, area.selectionStart, area.selectionEnd, "end");
    area.dispatchEvent(new Event("input", { bubbles: true }));
  }

  count();
  holder.querySelector(".r-instructions-bar").hidden = false;
  area.addEventListener("input", count);
  toggle.addEventListener("click", toggleFullScreen);
  holder.addEventListener("keydown", (event) => event.key === "Escape" && holder.matches(".r-full-screen") && toggleFullScreen());
  for (const button of holder.querySelectorAll("[data-insert]")) button.addEventListener("click", () => insert(button.dataset.insert));
});
