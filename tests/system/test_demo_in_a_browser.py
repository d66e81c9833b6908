"""The first five minutes: chat with the demo, then find that conversation in the admin."""

from playwright.sync_api import expect


def test_a_chat_with_the_demo_shows_in_the_admin_with_its_tool_call_and_staff_can_answer_it(installation, open_page):
    installation.serve("--demo")
    visitor = open_page(f"{installation.url}/chat/demo-en", viewport={"width": 390, "height": 760})
    transcript = visitor.get_by_role("log")

    def say(text):
        visitor.get_by_role("textbox", name="Your message").fill(text)
        visitor.get_by_role("button", name="Send").click()

    say("Hello, is there somewhere to park?")
    expect(visitor.locator(".message.bot")).to_contain_text("Parking")
    say("Could I speak to a person?")
    expect(transcript).to_contain_text("someone from our team")

    staff = open_page(f"{installation.url}/admin/", locale="en")
    staff.get_by_label("Username").fill("admin")
    staff.get_by_label("Password").fill(installation.admin_password)
    staff.get_by_role("button", name="Log in").click()
    staff.get_by_role("link", name="Waiting for a person").first.click()
    staff.get_by_role("listitem").filter(has_text="Could I speak to a person?").get_by_role("link").first.click()
    expect(staff.get_by_text("Hello, is there somewhere to park?")).to_be_visible()

    staff.get_by_role("link", name="Why?").first.click()
    for fact in ("Search the knowledge base", "Succeeded", "Hello, is there somewhere to park?"):
        expect(staff.locator("#content")).to_contain_text(fact)

    staff.go_back()
    staff.get_by_placeholder("Reply to the customer").fill("Good evening, this is the front desk.")
    staff.get_by_role("button", name="Send").click()
    expect(visitor.locator(".message.staff")).to_contain_text("this is the front desk")
