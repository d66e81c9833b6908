"""The service worker and the pages' scripts in Chromium.

The headless shell refuses every notification and has no push service, so those two calls are recorded instead.
"""

import json

import pytest
from playwright.sync_api import expect

from plumbing.admin.display import page_url
from tests.workbench.push.conftest import SUBSCRIPTION
from tests.workbench.push.test_push import hand_off

pytestmark = pytest.mark.browser

QUEUE = "/admin/conversations/conversation/?waiting=yes"
ALLOWING = """
  Object.defineProperty(Notification, "permission", { get: () => localStorage.permission ?? "default" });
  Notification.requestPermission = async () => (localStorage.permission = "granted");
  PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
    window.serverKey = btoa(String.fromCharCode(...applicationServerKey));
    const { endpoint, ...keys } = FIELDS;
    return { toJSON: () => ({ endpoint, keys }) };
  };
"""
RECORD_NOTIFICATION = """() => {
  self.shown = new Promise((resolve) => {
    registration.showNotification = async (title, rest) => resolve({ title, ...rest });
  });
}"""
TAP = """async (notification) => {
  let work;
  const waitUntil = (promise) => (work = promise);
  notification.close = () => {};
  dispatchEvent(Object.assign(new Event("notificationclick"), { notification, waitUntil }));
  await work;
}"""
COUNT_NOTES = """
  window.notes = 0;
  const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function (at) { notes += 1; start.call(this, at); };
"""


@pytest.fixture
def open_desk(open_page, rita, live_server):
    def open_desk(script=""):
        page = open_page("about:blank", viewport={"width": 390, "height": 700})
        page.context.add_init_script(script)
        page.context.add_cookies(
            [{"name": "sessionid", "value": rita.cookies["sessionid"].value, "url": live_server.url}]
        )
        page.goto(live_server.url + QUEUE)
        return page

    return open_desk


def test_one_tap_subscribes_and_the_worker_shows_a_push_and_opens_it(hotel, rita, service, live_server, open_desk):
    phone = service.service.subscribe(rita.get(SUBSCRIPTION).json()["key"])
    page = open_desk(ALLOWING.replace("FIELDS", json.dumps(phone.fields)))
    page.get_by_role("button", name="Switch notifications on").click()
    expect(page.get_by_text("Notifications are on for this device.")).to_be_visible()
    assert page.evaluate("serverKey").rstrip("=").replace("+", "-").replace("/", "_") == phone.server_key

    chat = hand_off(hotel)
    (worker,) = page.context.service_workers
    devtools, registrations = page.context.new_cdp_session(page), []
    devtools.on("ServiceWorker.workerRegistrationUpdated", lambda event: registrations.extend(event["registrations"]))
    devtools.send("ServiceWorker.enable")
    while not registrations:
        page.wait_for_timeout(10)

    def deliver(data):
        worker.evaluate(RECORD_NOTIFICATION)
        target = {"origin": live_server.url, "registrationId": registrations[0]["registrationId"]}
        devtools.send("ServiceWorker.deliverPushMessage", {**target, "data": data})
        return worker.evaluate("shown")

    assert deliver("not JSON")["title"] == "Roteiro"
    shown = deliver(json.dumps(*phone.take()))
    assert (shown["title"], shown["tag"], shown["renotify"]) == ("Ana", f"conversation-{chat.row.pk}", True)
    worker.evaluate(TAP, shown)
    expect(page).to_have_url(live_server.url + page_url(chat.row))
    assert len(page.context.pages) == 1

    page.wait_for_load_state()
    worker.evaluate("() => { self.fetch = () => Promise.reject(new TypeError('Failed to fetch')); }")
    page.reload()
    expect(page.get_by_role("heading", name="No connection")).to_be_visible()
    assert page.evaluate("caches.keys()") == []


def test_each_obstacle_is_explained_until_the_offer_is_declined(open_desk):
    page = open_desk("Object.defineProperty(Notification, 'permission', { value: 'denied' })")
    expect(page.get_by_text("Notifications are blocked")).to_be_visible()
    for change, advice in (
        ("navigator, { standalone: { value: false }, maxTouchPoints: { value: 5 } }", "Add to Home Screen"),
        ("window, { isSecureContext: { value: false } }", "need a secure address"),
    ):
        page.evaluate(f"Object.defineProperties({change}); document.dispatchEvent(new Event('visibilitychange'))")
        expect(page.get_by_text(advice)).to_be_visible()
    expect(page.get_by_role("button", name="Switch notifications on")).to_be_hidden()
    page.get_by_role("button", name="Not now").click()
    expect(page.locator("#push-offer")).to_be_hidden()


def test_two_tabs_chime_once_for_a_new_wait_though_the_count_is_the_same(hotel, live_server, open_desk):
    first = hand_off(hotel)
    hotel.skip(1)
    queue = open_desk(COUNT_NOTES)
    settings = queue.context.new_page()
    settings.goto(f"{live_server.url}/admin/notifications/")

    def notes_after_asking():
        asking = """async () => {
          const ring = chime.ringIfNew;
          await new Promise((resolve) => {
            chime.ringIfNew = (latest) => resolve(ring(latest));
            dispatchEvent(new Event("online"));
          });
          chime.ringIfNew = ring;
          return notes;
        }"""
        return sum(tab.evaluate(asking) for tab in (queue, settings))

    queue.get_by_role("searchbox").click()
    assert notes_after_asking() == 0
    first.act("resolve")
    hand_off(hotel, "Bia")
    assert (notes_after_asking(), queue.title()[:4]) == (2, "(1) ")
    settings.get_by_label("Make a sound").uncheck()
    hand_off(hotel, "Caio")
    assert (notes_after_asking(), settings.title()[:4]) == (2, "(2) ")
