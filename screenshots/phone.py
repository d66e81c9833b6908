"""The admin on a phone, driven by the English names of its buttons in either language."""

import gettext
import re
from io import BytesIO

from PIL import Image
from playwright.sync_api import Browser, Locator, Page

from screenshots.demo import ROOT, Demo

WIDTH, HEIGHT = 390, 800
_MARGIN = 12
_LOCALES = {"en": "en-US", "pt-br": "pt-BR"}


class Phone:
    def __init__(self, browser: Browser, demo: Demo, language: str) -> None:
        self.browser, self.demo, locale = browser, demo, _LOCALES[language]
        self.folder = ROOT / "workbench/static/roteiro/guide" / language
        catalogue = gettext.translation("django", ROOT / "config/locale", [locale.replace("-", "_")], fallback=True)
        self.translate = catalogue.gettext
        self.page = browser.new_page(
            viewport={"width": WIDTH, "height": HEIGHT}, locale=locale, device_scale_factor=1.5, reduced_motion="reduce"
        )
        demo.sign_in(self.page)

    def button(self, name: str, within: Locator | None = None) -> Locator:
        """A link or a button. Its name may have an icon's before it, or a count after it."""
        literal = re.escape(self.translate(name)).replace("/", r"\/")  # The browser reads it between slashes.
        place, words = within or self.page, re.compile(rf"^([a-z_]+ )??{literal}[\s\d]*$", re.I)
        return place.get_by_role("button", name=words).or_(place.get_by_role("link", name=words)).first

    def tap(self, name: str, within: Locator | None = None) -> None:
        self.button(name, within).click()
        self.page.locator("form[aria-busy]").wait_for(state="detached")
        self.page.wait_for_load_state()

    def choose_in_menu(self, name: str, tab: str = "") -> None:
        self.page.locator(".r-menu-button:visible").click()
        self.tap(name, self.page.locator("#nav-sidebar"))
        if tab:
            self.tap(tab, self.page.locator(".r-section-tabs"))

    def open_row(self, text: str) -> None:
        self.page.locator("#content").get_by_role("link", name=text).first.click()
        self.page.wait_for_load_state()

    def write_as_customer(self, inbox: str, text: str) -> Page:
        customer = self.browser.new_page()
        customer.goto(f"{self.demo.url}/chat/{inbox}")
        customer.get_by_role("textbox").fill(text)
        customer.keyboard.press("Enter")
        return customer

    def photograph(self, name: str, top: Locator, bottom: Locator, *, ring: Locator) -> None:
        """Saves the strip of the screen from `top` to `bottom`, with a ring round what the guide says to tap."""
        ring.evaluate("element => Object.assign(element.style, {outline: '3px solid #ea580c', outlineOffset: '2px'})")
        top.evaluate("element => { element.style.scrollMargin = '80px'; element.scrollIntoView() }")
        self.page.mouse.move(0, 0)
        self.page.evaluate("async () => { document.activeElement.blur(); await document.fonts.ready }")
        self.page.wait_for_timeout(400)  # The theme fades its colours.
        start = top.evaluate("element => element.getBoundingClientRect().top") - _MARGIN
        end = bottom.evaluate("element => element.getBoundingClientRect().bottom") + _MARGIN
        picture = self.page.screenshot(clip={"x": 0, "y": start, "width": WIDTH, "height": end - start})
        self.folder.mkdir(parents=True, exist_ok=True)
        file = self.folder / f"{name}.webp"
        Image.open(BytesIO(picture)).save(file, quality=65, method=6)
        print(f"{file.relative_to(ROOT)}: {file.stat().st_size // 1000} KB")
