// Posts the token that follows the "#" of a password link, and takes it out of the address bar and the history.
"use strict";

function openPasswordLink() {
  if (!location.hash) return;
  const form = document.getElementById("open-link");
  form.elements.token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  document.getElementById("link-problem")?.replaceChildren();
  form.submit();
}

window.addEventListener("hashchange", openPasswordLink); // A second link, pasted into the same tab.
openPasswordLink();
