"""The README's picture: a held reply and its correction in the admin, beside the web chat."""

from io import BytesIO

from PIL import Image
from playwright.sync_api import Browser

from screenshots.demo import ROOT, Demo

_FILE = ROOT / "docs/images/overview.png"
_HEIGHT, _GAP = 770, 6


def take_overview(browser: Browser, demo: Demo) -> None:
    admin, chat = (Image.open(BytesIO(take(browser, demo))) for take in (_admin, _chat))
    both = Image.new("RGB", (admin.width + chat.width + 3 * _GAP, _HEIGHT + 2 * _GAP), "#d1d5db")
    both.paste(admin, (_GAP, _GAP))
    both.paste(chat, (admin.width + 2 * _GAP, _GAP))
    both.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE, kmeans=1).save(_FILE, optimize=True)
    print(f"{_FILE.relative_to(ROOT)}: {_FILE.stat().st_size // 1000} KB")


def _admin(browser: Browser, demo: Demo) -> bytes:
    with browser.new_page(viewport={"width": 1280, "height": _HEIGHT}, locale="en-US") as page:
        demo.sign_in(page)
        page.goto(f"{demo.url}/admin/conversations/conversation/")
        page.get_by_role("link", name="Sample: an invented price").click()
        page.get_by_role("log").locator("summary").first.click()
        page.wait_for_load_state()
        return page.screenshot(animations="disabled")


def _chat(browser: Browser, demo: Demo) -> bytes:
    with browser.new_page(viewport={"width": 370, "height": _HEIGHT}, locale="en-US") as page:
        page.goto(f"{demo.url}/chat/demo-en")
        for question, answer in {"What time is breakfast?": "terrace", "Can I bring my dog?": "bowls"}.items():
            page.get_by_role("textbox").fill(question)
            page.keyboard.press("Enter")
            page.locator(".message.bot", has_text=answer).wait_for()
        return page.screenshot(animations="disabled")
