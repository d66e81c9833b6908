"""Retakes the pictures of the staff's guide and of the README from a fresh demo: `python -m screenshots`."""

import shutil

from playwright.sync_api import sync_playwright

from screenshots.demo import running_demo
from screenshots.overview import take_overview
from screenshots.phone import Phone
from screenshots.setup import set_up_business
from screenshots.tasks import STORIES, do_every_task


def main() -> None:
    names = ("chromium", "chromium-browser", "chromium-headless-shell")
    chromium = next(filter(None, map(shutil.which, names)), None)  # Or else Playwright's own.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-lcd-text"])
        for story in STORIES:
            with running_demo() as demo:  # One each, so that a language's pictures show nothing typed in the other.
                if story.language == "en":
                    take_overview(browser, demo)
                phone = Phone(browser, demo, story.language)
                do_every_task(phone, story)
                set_up_business(phone, story.language)
                phone.page.context.close()


if __name__ == "__main__":
    main()
