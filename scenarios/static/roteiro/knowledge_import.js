// Names the chosen files. In the preview, draws it again after each answer and comes back to the control that was used.
"use strict";

const fileInput = document.querySelector("#source_form [type=file]");
fileInput?.addEventListener("change", (event) => {
  event.stopImmediatePropagation(); // The theme would write the file's name in the nearest text field, the address.
  const files = [...fileInput.files];
  const isTooLarge = files.reduce((size, file) => size + file.size, 0) > Number(fileInput.dataset.limit);
  fileInput.setCustomValidity(isTooLarge ? fileInput.dataset.tooLarge : "");
  document.getElementById("chosen_files").textContent = [...files.map((file) => file.name), fileInput.validationMessage].join("\n");
});

const importForm = document.getElementById("import_form");
if (importForm) {
  const lastUsed = importForm.elements[sessionStorage.getItem("roteiro-import-control")];
  sessionStorage.removeItem("roteiro-import-control");
  if (lastUsed instanceof Element) {
    if (lastUsed.closest("details")) lastUsed.closest("details").open = true;
    lastUsed.focus();
  }

  document.getElementById("refresh").parentElement.hidden = true;
  importForm.addEventListener("change", ({ target }) => {
    if (!target.matches("[data-redraws]")) return;
    sessionStorage.setItem("roteiro-import-control", target.name);
    importForm.submit();
  });
}
