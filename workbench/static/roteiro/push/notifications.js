// Registers the service worker, switches notifications on, and shows the parts of a page that fit their state.
"use strict";

document.addEventListener("DOMContentLoaded", () => {
  const settings = document.getElementById("push-settings")?.dataset;
  if (!settings) return;
  const declinedKey = `roteiro.push.declined.${settings.user}`;
  const renewedKey = "roteiro.push.renewed";
  const worker = navigator.serviceWorker?.register(settings.worker, { scope: settings.scope })
    .then(() => navigator.serviceWorker.ready)
    .catch(() => null);
  let isOn = "isOn" in settings;

  function findState() {
    if (!isSecureContext) return "insecure";
    if (navigator.standalone === false && navigator.maxTouchPoints > 1) return "install"; // Only Apple's have this.
    if (!worker || !("PushManager" in window) || !("Notification" in window)) return "unsupported";
    if (Notification.permission === "denied") return "denied";
    return isOn && Notification.permission === "granted" ? "on" : "off";
  }

  function show(state = findState()) {
    for (const part of document.querySelectorAll("[data-push-states]")) {
      const isDeclined = part.id === "push-offer" && localStorage.getItem(declinedKey);
      part.hidden = isDeclined || !part.dataset.pushStates.split(" ").includes(state);
    }
  }

  async function subscribe(fields = {}) {
    const { pushManager } = await worker;
    // One from before may be another person's, or one that the push service has forgotten.
    if (!fields.is_renewal) await (await pushManager.getSubscription())?.unsubscribe();
    const { key } = await (await waitingCount.get(settings.url)).json();
    const applicationServerKey = Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (each) => each.charCodeAt(0));
    const { endpoint, keys } = (await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey })).toJSON();
    const response = await fetch(settings.url, {
      method: "POST",
      redirect: "error",
      headers: { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] },
      body: new URLSearchParams({ endpoint, ...keys, ...fields }),
    });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    sessionStorage.setItem(renewedKey, "yes");
  }

  async function switchOn(button) {
    button.disabled = true;
    try {
      // First of all, since Safari asks only during the tap.
      if ((await Notification.requestPermission()) !== "granted") return show();
      await subscribe();
      isOn = true;
      localStorage.removeItem(declinedKey);
      if (button.dataset.pushOn === "reload") location.reload();
      else show("switched-on");
    } catch {
      show("failed");
    } finally {
      button.disabled = false;
    }
  }

  const unsubscribe = () => worker?.then((registration) => registration?.active.postMessage("unsubscribe"));

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button?.matches("[data-push-on]")) switchOn(button);
    if (button?.matches("[data-push-decline]")) {
      localStorage.setItem(declinedKey, "yes");
      show();
    }
  });
  document.getElementById("logout-form")?.addEventListener("submit", unsubscribe);
  document.addEventListener("visibilitychange", () => show()); // They may be back from the device's settings.

  show();
  if (!isOn) unsubscribe();
  // Browsers replace subscriptions now and then.
  else if (findState() === "on" && !sessionStorage.getItem(renewedKey)) subscribe({ is_renewal: "yes" }).catch(() => {});
});
