// Copies what is typed in a template's blanks into its preview.

function show(field) {
  for (const blank of document.querySelectorAll("[data-preview]")) {
    if (blank.dataset.preview === field.dataset.blank) blank.textContent = field.value.trim();
  }
}

for (const field of document.querySelectorAll("[data-blank]")) {
  field.addEventListener("input", () => show(field));
  show(field);
}
