"""Follows the guide's steps for setting up a business and for adding knowledge."""

from playwright.sync_api import FilePayload, expect

from screenshots.phone import Phone

_BUSINESSES = {"en": "Happy Paws Clinic", "pt-br": "Clínica Patas Felizes"}
_PRICES = {
    "en": ("prices.csv", "Service,Price\nCheck-up,$45\nGrooming,$30\n"),
    "pt-br": ("precos.csv", "Serviço;Preço\nConsulta;R$ 150,00\nBanho;R$ 60,00\n"),
}
_RULES = {
    "en": ("rules.md", "# Cancelling\n\nCancel up to 24 hours before.\n"),
    "pt-br": ("normas.md", "# Cancelamento\n\nCancele até 24 horas antes.\n"),
}


def set_up_business(phone: Phone, language: str) -> None:
    page = phone.page
    phone.choose_in_menu("Home")
    phone.tap("Add a business")
    page.locator("#id_name").fill(_BUSINESSES[language])
    page.locator("[name=kind][value=clinic]").check()
    phone.tap("Continue")
    phone.tap("Skip for now")
    files = [_PRICES[language], _RULES[language]]
    page.locator("[type=file]").set_input_files(
        [FilePayload(name=name, mimeType="text/plain", buffer=text.encode()) for name, text in files]
    )
    form = page.locator("#source_form")
    phone.photograph("knowledge", form, form, ring=phone.button("See the preview"))
    phone.tap("See the preview")
    phone.tap("Import")
    page.locator("[name=suggestion]").first.click()
    keep = phone.button("It is right: keep it")
    keep.wait_for()
    phone.photograph("setup", page.locator(".r-setup-steps"), page.locator(".r-setup-try"), ring=keep)
    keep.click()
    keep.wait_for(state="detached")
    phone.tap("Continue")
    page.locator("[name=channel][value=webchat]").click()
    expect(phone.button("Open the chat")).to_be_visible()
