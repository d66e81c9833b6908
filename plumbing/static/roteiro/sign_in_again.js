// Asks for the password in place when the sign-in has ended, since the sign-in page would lose what was typed.
"use strict";

// Resolves to false only if the person is signed out and chooses to stay so.
const ensureSignedIn = (() => {
  const PATIENCE_MILLISECONDS = 10000;
  const edited = new WeakSet();
  const settings = () => document.getElementById("sign-in-again")?.dataset;
  const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  let checking, resubmitted;

  // The sign-in page redirects whoever is signed in, or has just given the right password or code.
  async function askSignInPage(options, url = settings().url) {
    const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
    const response = await fetch(url, { ...options, redirect: "manual", signal });
    return { response, isSignedIn: response.type === "opaqueredirect" };
  }

  function askForPassword(dialog) {
    const form = dialog.querySelector("form");
    const problem = dialog.querySelector("[role=alert]");
    form.elements.username.value = settings().username;
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const body = new FormData(form);
      body.set("csrfmiddlewaretoken", csrfToken());
      const { code, password } = form.elements;
      const url = code.disabled ? settings().url : form.dataset.codeUrl;
      const { response, isSignedIn } = await askSignInPage({ method: "POST", body }, url).catch(() => ({}));
      if (isSignedIn) return dialog.close("signed-in");
      const status = response?.status;
      // 202: the password is right, and a code is owed. 410: the password must be given again.
      if (status === 202 || status === 410) code.disabled = code.parentElement.hidden = status === 410;
      const reasons = { 200: code.disabled ? "wrong" : "wrongCode", 410: "late", 429: "locked" };
      problem.textContent = problem.dataset[reasons[status] ?? "failed"];
      problem.hidden = status === 202;
      (code.disabled ? password : code).focus();
      (code.disabled ? password : code).select();
    });
    dialog.querySelector("[data-cancel]").addEventListener("click", () => dialog.close());
    document.body.append(dialog);
    dialog.showModal();
    return new Promise((resolve) => {
      dialog.addEventListener("close", () => {
        dialog.remove();
        resolve(dialog.returnValue === "signed-in");
      });
    });
  }

  async function check() {
    const { response } = await askSignInPage().catch(() => ({}));
    if (response?.ok) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const dialog = page.getElementById("sign-in-dialog")?.content.querySelector("dialog");
      if (dialog && !(await askForPassword(document.importNode(dialog, true)))) return false;
    }
    // Signing in, here or in another tab, replaces the token that this page's forms hold.
    for (const field of document.getElementsByName("csrfmiddlewaretoken")) field.value = csrfToken() ?? field.value;
    return true;
  }

  function ensureSignedIn() {
    return (checking ??= check().finally(() => (checking = null)));
  }

  document.addEventListener("input", (event) => event.target.form && edited.add(event.target.form), { capture: true });

  // On the window, so that every other script has had its say.
  window.addEventListener("submit", async (event) => {
    const form = event.target;
    if (event.defaultPrevented || form === resubmitted) return;
    if (!settings() || !edited.has(form) || !form.matches("[method=post]")) return;
    event.preventDefault();
    if (checking) return;
    form.setAttribute("aria-busy", "true");
    const isSignedIn = await ensureSignedIn();
    // Not every answer replaces the page: a download does not.
    setTimeout(() => form.removeAttribute("aria-busy"), isSignedIn ? PATIENCE_MILLISECONDS : 0);
    delete form.dataset.sentAt; // Or `admin.js` would take what follows for a double tap.
    if (!isSignedIn) return;
    resubmitted = form;
    form.requestSubmit(event.submitter);
    resubmitted = null;
  });

  return ensureSignedIn;
})();
