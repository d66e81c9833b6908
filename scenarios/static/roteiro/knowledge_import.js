// Draws the preview again after each choice, and comes back to the control that was used.
"use strict";

const importForm = document.getElementById("import_form");
const lastUsed = importForm.elements[sessionStorage.getItem("roteiro-import-control")];
sessionStorage.removeItem("roteiro-import-control");
if (lastUsed instanceof Element) {
  if (lastUsed.closest("details")) lastUsed.closest("details").open = true;
  lastUsed.focus();
}

document.getElementById("refresh").parentElement.hidden = true;
importForm.addEventListener("change", (event) => {
  sessionStorage.setItem("roteiro-import-control", event.target.name);
  importForm.submit();
});
