// Posts the form around the "Try a reply" box, unsaved edits included, and shows the verdict in place.
"use strict";

for (const box of document.querySelectorAll("[data-trial-url]")) {
  const button = box.querySelector("button");
  const verdict = box.querySelector("[role=status]");

  button.addEventListener("click", async () => {
    button.disabled = true;
    try {
      await ensureSignedIn();
      const response = await fetch(box.dataset.trialUrl, { method: "POST", body: new FormData(button.form) });
      if (!response.ok || response.redirected) throw new Error(response.statusText);
      verdict.innerHTML = await response.text();
    } catch {
      verdict.textContent = box.dataset.failed;
    }
    button.disabled = false;
    verdict.scrollIntoView({ block: "center" });
  });

  // A verdict on other words or other settings would mislead.
  button.form.addEventListener("input", () => verdict.replaceChildren());
}
