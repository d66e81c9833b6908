// Conveniences for the business hours. The form works without them.
"use strict";

{
  // An empty day is closed, unless every day is empty.
  const explainEmptyDays = () => {
    const days = [...document.querySelectorAll(".r-week input")];
    const isSet = days.some((day) => day.value.trim());
    for (const day of days) day.placeholder = isSet ? day.dataset.whenClosed : day.dataset.whenUnset;
  };

  const copyMonday = () => {
    const [monday, ...others] = document.querySelectorAll(".r-week input");
    for (const day of others.slice(0, 4)) day.value = monday.value;
    explainEmptyDays();
  };

  const empty = (row) => {
    for (const input of row.querySelectorAll("input")) {
      if (input.type === "checkbox") input.checked = false;
      else input.value = "";
    }
  };

  const addClosure = () => {
    const rows = [...document.querySelectorAll(".r-closure")];
    const row = rows[0].cloneNode(true);
    empty(row);
    for (const input of row.querySelectorAll("input")) input.name = input.name.replace(/\d+/, rows.length + 1);
    row.hidden = false;
    rows.at(-1).after(row);
    row.querySelector("input").focus();
  };

  // The row stays in the form, so that the numbers in the names stay unique.
  const removeClosure = (row) => {
    empty(row);
    row.hidden = true;
    document.querySelector("[data-add-closure]").focus();
  };

  document.addEventListener("DOMContentLoaded", explainEmptyDays);
  document.addEventListener("input", explainEmptyDays);
  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-copy-monday]")) copyMonday();
    if (target.closest("[data-add-closure]")) addClosure();
    if (target.closest("[data-remove-closure]")) removeClosure(target.closest(".r-closure"));
  });
}
