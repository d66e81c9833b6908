// The guided set-up: guesses from the browser, and a chat that keeps its latest answer in view.
"use strict";

(() => {
  function choose(select, wanted) {
    const offered = wanted.find((value) => [...select.options].some((option) => option.value === value));
    if (offered) select.value = offered;
  }

  const fresh = document.querySelector("form[data-guesses]");
  if (fresh) {
    choose(fresh.elements.time_zone, [Intl.DateTimeFormat().resolvedOptions().timeZone]);
    // The server has chosen the admin's language, and customers may write in one that the admin lacks.
    if (navigator.language.startsWith("es")) choose(fresh.elements.language, ["es"]);
  }

  document.querySelector(".r-setup .errorlist")?.scrollIntoView({ block: "center" });

  document.getElementById("connection-test")?.parentElement.addEventListener("htmx:afterSettle", () => {
    if (document.querySelector("#verdict .r-bad")) document.querySelector(".r-setup-change").open = true;
  });

  const composer = document.querySelector(".r-setup-try > .r-compose");
  composer?.addEventListener("htmx:afterRequest", ({ detail }) => detail.successful && composer.reset());
  composer?.parentElement.addEventListener("htmx:afterSettle", ({ detail }) => {
    if (!detail.requestConfig.formData.has("keep")) composer.scrollIntoView({ block: "nearest" });
  });
})();
