"""A new owner, on a phone and in Portuguese, from the first start to a right answer about a price in a PDF."""

import pytest
from playwright.sync_api import expect

from benchmarks.pdf_files import text, write_pdf
from tests.workbench.admin.test_accessibility import violations

pytestmark = pytest.mark.browser

PRICES = [("Serviço", "Valor"), ("Consulta", "R$ 140,00"), ("Vacina V10", "R$ 95,00"), ("Castração", "R$ 480,00")]
PRICE_LIST = write_pdf(
    [
        text(50, 150, "Sobre a clínica", size=18) + text(50, 180, "Atendemos cães e gatos com hora marcada."),
        text(50, 150, "Tabela de preços", size=18)
        + "".join(
            text(50, 190 + 18 * number, item) + text(300, 190 + 18 * number, price)
            for number, (item, price) in enumerate(PRICES)
        ),
    ]
)
FILES = [
    {"name": "precos.pdf", "mimeType": "application/pdf", "buffer": PRICE_LIST},
    {"name": "normas.md", "mimeType": "text/plain", "buffer": "# Atrasos\n\nA tolerância é de 15 minutos.".encode()},
]
# Reports each address that is shown, less its query, and each field that is typed in.
WATCH = """
console.debug("screen", location.pathname);
addEventListener("input", ({inputType, target}) => inputType && console.debug("field", target.name), true);
"""


def test_five_screens_lead_from_the_first_start_to_a_price_in_the_pdf(installation, open_page):
    installation.serve()
    phone = {"viewport": {"width": 390, "height": 800}, "locale": "pt-BR", "timezone_id": "America/Manaus"}
    page, seen = open_page("about:blank", script=WATCH, **phone), {"screen": set(), "field": set()}
    page.on("console", lambda line: line.type == "debug" and seen[line.text.split()[0]].add(line.text))

    def tap(name):
        button = page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name))
        button.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        button.click()

    page.goto(installation.url)
    page.locator("#id_username").fill("admin")
    page.locator("#id_password").fill(installation.admin_password)
    page.keyboard.press("Enter")

    page.get_by_label("Nome do negócio").fill("Clínica Patas")
    page.get_by_label("Clínica ou consultório").check()
    expect(page.get_by_label("Fuso horário")).to_have_value("America/Manaus")
    expect(page.get_by_label("Os clientes escrevem em")).to_have_value("pt")
    assert violations(page) == []
    tap("Continuar")

    page.get_by_text("Escolha quem escreve as respostas").wait_for()
    tap("Pular por enquanto")

    page.locator("[type=file]").set_input_files(FILES)
    tap("Ver a prévia")
    tap("Importar")

    tap("Quanto custa Vacina V10?")
    expect(page.get_by_role("log")).to_contain_text("R$ 95,00")
    expect(page.get_by_role("log")).not_to_contain_text("R$ 140,00")
    expect(page.get_by_role("link", name="precos.pdf, página 2")).to_be_visible()
    assert (len(seen["screen"]), len(seen["field"])) == (5, 3)

    tap("Está certa: guardar")
    page.get_by_text("Guardada como ensaio").wait_for()
    tap("Continuar")
    tap("Chat no site")
    page.goto(page.get_by_role("link", name="Abrir o chat").get_attribute("href"))
    page.get_by_role("textbox").fill("Quanto custa a castração?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text("R$ 480,00")
