// Shows what the picked service needs, and asks for its models once there is a key.
"use strict";

(() => {
  const picker = document.getElementById("provider-picker");
  const find = (selector) => picker.querySelector(selector);
  const field = (name) => find(`[name="${name}"]`);
  const listButton = find("#list-models");
  const serviceNote = () => find(`[data-service="${field("service").value}"]`);
  const isHosted = () => Boolean(serviceNote()?.querySelector("a"));
  const hasError = (part) => Boolean(part.querySelector(".errors"));

  function showRelevantParts() {
    const isPicked = field("service").value !== "";
    const show = (part, isRelevant) => (part.hidden = !isRelevant && !hasError(part));
    for (const note of picker.querySelectorAll("[data-service]")) note.hidden = note !== serviceNote();
    show(find("[data-address]"), isPicked && !isHosted());
    show(find("[data-key]"), isHosted() || (isPicked && !serviceNote()) || Boolean(field("forget_key")));
    show(find("[data-model]"), isPicked);
    const list = find("#listed-model");
    const wasAsked = find("#model-choice .r-banner") || field("model").value || field("provider");
    show(find("[data-typed-model]"), list ? list.selectedOptions[0].hasAttribute("data-typed") : wasAsked);
  }

  // A key, an address or a model that was meant for one service must not go to the next.
  function changeService() {
    htmx.trigger(listButton, "htmx:abort");
    for (const name of ["api_key", "carried_key", "model"]) field(name).value = "";
    field("base_url").value = serviceNote()?.dataset.baseUrl ?? "";
    for (const stale of picker.querySelectorAll("[data-carried], .r-model-list, #model-choice .r-banner")) stale.remove();
  }

  picker.addEventListener("change", ({ target }) => {
    if (target.name === "service") changeService();
    if (target.id === "listed-model") field("model").value = target.value;
    showRelevantParts();
  });
  picker.addEventListener("input", ({ target, inputType }) => {
    if (target.name === "api_key" && inputType === "insertFromPaste" && field("base_url").value) listButton.click();
  });
  picker.addEventListener("htmx:afterSwap", showRelevantParts);
  showRelevantParts();
  if (field("carried_key").value) addEventListener("load", () => listButton.click());
})();
