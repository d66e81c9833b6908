// Shows the standard house rules in the inbox's language only, and copies them into the box when asked.
"use strict";

document.addEventListener("DOMContentLoaded", () => {
  for (const standard of document.querySelectorAll("[data-rules-in]")) {
    const box = standard.closest(".r-house-rules").querySelector("textarea");
    const button = standard.querySelector("button");
    const language = box.form.elements.language;
    const show = () => (standard.hidden = Boolean(language) && language.value !== standard.dataset.rulesIn);
    show();
    box.form.addEventListener("change", show);

    button.hidden = false;
    button.addEventListener("click", () => {
      const rules = standard.querySelector("p").textContent;
      if (!box.value.includes(rules)) box.value = `${rules}\n${box.value}`;
      box.focus();
    });
  }
});
