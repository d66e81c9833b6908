// Adds and removes rows in an inbox's list of contact details. The page brings its spare rows with it, hidden.

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add-contact-field]")) {
    const spare = [...target.closest(".r-contact-fields").querySelectorAll(".r-contact-field[hidden]")].filter(
      (row) => !row.querySelector("[type=hidden]").value,
    );
    spare[0]?.removeAttribute("hidden");
    spare[0]?.querySelector("label input").focus();
    target.disabled = spare.length <= 1;
  } else if (target.matches("[data-remove-contact-field]")) {
    const row = target.closest(".r-contact-field");
    for (const box of row.querySelectorAll("label input, select")) box.value = "";
    row.hidden = true;
    row.parentElement.querySelector("[data-add-contact-field]").disabled = false;
    row.dispatchEvent(new Event("change", { bubbles: true }));
  }
});
