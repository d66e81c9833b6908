// The service worker: shows pushes, opens their conversations, and has a page for when there is no connection.
// It stores nothing. `SETTINGS` comes from workbench/push/installation.py.
"use strict";

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

addEventListener("fetch", (event) => {
  if (event.request.mode !== "navigate" || event.request.method !== "GET") return;
  const headers = { "Content-Type": "text/html; charset=utf-8" };
  event.respondWith(fetch(event.request).catch(() => new Response(SETTINGS.offlinePage, { status: 503, headers })));
});

// Safari ends a subscription whose pushes show nothing, so even one that cannot be read is shown.
addEventListener("push", (event) => {
  const { title = "Roteiro", body, tag = "queue", url, silent = false } = readMessage(event);
  const { icon, badge } = SETTINGS;
  event.waitUntil(registration.showNotification(title, { body, tag, icon, badge, silent, renotify: !silent, data: { url } }));
});

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openPage(new URL(event.notification.data?.url ?? SETTINGS.conversations, location).href));
});

addEventListener("message", (event) => event.data === "unsubscribe" && event.waitUntil(unsubscribe()));

function readMessage(event) {
  try {
    return event.data.json() ?? {};
  } catch {
    return {};
  }
}

async function openPage(url) {
  const windows = await clients.matchAll({ type: "window" });
  // One at the desk comes first: it keeps what was typed, and a form elsewhere does not.
  const open = windows.find((each) => each.url === url) ?? windows.find((each) => each.url.includes(SETTINGS.conversations)) ?? windows[0];
  if (!open) return clients.openWindow(url);
  await open.focus().catch(() => {});
  if (open.url !== url) await open.navigate(url).catch(() => clients.openWindow(url));
}

// Also drops what the push service still holds, and the names on the screen, before the next person has the phone.
async function unsubscribe() {
  for (const shown of await registration.getNotifications()) shown.close();
  await (await registration.pushManager?.getSubscription())?.unsubscribe();
}
