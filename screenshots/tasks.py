"""Follows the guide's steps as a member of staff would, so it also fails when a step no longer works."""

from dataclasses import dataclass

from playwright.sync_api import expect

from screenshots.phone import HEIGHT, WIDTH, Phone


@dataclass(frozen=True)
class Story:
    """The demo's names in one language, and what is typed."""

    language: str
    inbox: str
    hotel: str
    hard_question: str
    handoff_words: str
    answer: str
    corrected_customer: str
    table: str
    price: str
    spreadsheet: str
    scenario: str
    instructions: str
    keywords: str
    question: str
    addition: str
    notes: tuple[str, str]


STORIES = [
    Story(
        language="en",
        inbox="demo-en",
        hotel="Sleepy Puffin Inn",
        hard_question="Do you hold weddings?",
        handoff_words="our team",
        answer="Yes, we hold weddings in the garden, for up to 80 guests.",
        corrected_customer="Sample: an invented price",
        table="Tours and services",
        price="$20",
        spreadsheet="Service,Price\nBoat tour,$60\nSurf lesson,$40\n",
        scenario="Tours",
        instructions="Help the guest to choose a tour. Look each price up. To book, call a person.",
        keywords="tour, boat, kayak",
        question="How much is the boat tour?",
        addition="Offer the kayak too.",
        notes=("First version", "Offers the kayak"),
    ),
    Story(
        language="pt-br",
        inbox="demo-pt",
        hotel="Pousada Capivara Azul",
        hard_question="Vocês fazem casamentos?",
        handoff_words="nossa equipe",
        answer="Sim, fazemos casamentos no jardim, para até 80 convidados.",
        corrected_customer="Exemplo: preço inventado",
        table="Passeios e serviços",
        price="R$ 50,00",
        spreadsheet="Serviço;Preço\nPasseio de barco;R$ 150,00\nAula de surfe;R$ 90,00\n",
        scenario="Passeios",
        instructions="Ajude o hóspede a escolher um passeio. Consulte cada preço. Para reservar, chame uma pessoa.",
        keywords="passeio, barco, caiaque",
        question="Quanto custa o passeio de barco?",
        addition="Ofereça também o caiaque.",
        notes=("Primeira versão", "Oferece o caiaque"),
    ),
]


def do_every_task(phone: Phone, story: Story) -> None:
    tasks = (_answer, _teach, _ask_why, _change_price, _import_prices, _write_scenario, _publish, _experiment)
    for task in (*tasks, _approve_replies):
        task(phone, story)


def _answer(phone: Phone, story: Story) -> None:
    page = phone.page
    with phone.write_as_customer(story.inbox, story.hard_question) as customer:
        customer.get_by_role("log").get_by_text(story.handoff_words).first.wait_for()
    phone.choose_in_menu("Conversations")
    page.set_viewport_size({"width": WIDTH, "height": 640})  # The chat fills the screen, however little it holds.
    page.locator(".r-queue-card", has_text=story.hard_question).get_by_role("link").first.click()
    phone.tap("Take it")
    phone.button("Take it").wait_for(state="hidden")
    page.reload()  # Clears the notice, which would push the question out of the picture.
    page.locator("#reply textarea").fill(story.answer)
    phone.photograph("answer", page.locator("#standing"), page.locator("#reply"), ring=phone.button("Send"))
    phone.tap("Send")
    page.set_viewport_size({"width": WIDTH, "height": HEIGHT})
    phone.button("Add this answer to the knowledge").wait_for()
    phone.tap("Resolve")


def _teach(phone: Phone, story: Story) -> None:
    phone.tap("Add this answer to the knowledge")
    form = phone.page.locator("#answer_form")
    phone.photograph("teach", form, form, ring=phone.button("Save"))
    phone.tap("Save")
    expect(phone.button("Undo")).to_be_visible()


def _ask_why(phone: Phone, story: Story) -> None:
    phone.choose_in_menu("Conversations")
    phone.page.locator("#queue-tabs a[href='?']").click()
    phone.open_row(story.corrected_customer)
    phone.tap("Why?", phone.page.locator(".r-from-agent"))
    summary = phone.page.locator("#content .r-card").first
    phone.photograph("why", summary, summary, ring=phone.button("Teach the right answer"))


def _change_price(phone: Phone, story: Story) -> None:
    phone.choose_in_menu("What the bot knows", "tables")
    phone.open_row(story.table)
    phone.page.locator(".r-grid-row textarea").nth(1).fill(story.price)
    phone.tap("Save")
    expect(phone.button("Undo")).to_be_visible()


def _import_prices(phone: Phone, story: Story) -> None:
    page = phone.page
    phone.choose_in_menu("What the bot knows", "tables")
    phone.open_row(story.table)
    phone.tap("Import a spreadsheet")
    page.locator("[type=file]").set_input_files(
        {"name": f"{story.table}.csv", "mimeType": "text/csv", "buffer": story.spreadsheet.encode()}
    )
    phone.tap("See the preview")
    outcome = page.locator("#import_form .r-card").last
    phone.photograph("import", outcome, page.locator(".r-submit-row"), ring=phone.button("Import"))
    phone.tap("Import")
    phone.choose_in_menu("What the bot knows", "Recent changes")
    change = page.locator(".r-knowledge .r-card").first
    phone.photograph("undo", change, change, ring=phone.button("Undo", change))
    phone.tap("Undo", change)
    expect(phone.button("Redo")).to_be_visible()


def _write_scenario(phone: Phone, story: Story) -> None:
    page = phone.page
    phone.choose_in_menu("Scenarios")
    phone.tap("Add")
    page.locator("#id_name").fill(story.scenario)
    page.locator("#id_instructions").fill(story.instructions)
    page.locator(".field-keywords input:visible").first.press_sequentially(f"{story.keywords},")
    page.locator("[name=tools][value=table_lookup]").check()
    page.get_by_role("checkbox", name=story.hotel).check()
    phone.tap("Save and try")
    playground = page.locator("#playground")
    playground.get_by_role("textbox").first.fill(story.question)
    phone.tap("Send", playground)
    phone.button("Save as a rehearsal").wait_for()
    phone.photograph("try", playground, playground.locator(".r-compose:visible"), ring=phone.button("Send", playground))


def _publish(phone: Phone, story: Story) -> None:
    page = phone.page
    drafts = (story.instructions, f"{story.instructions} {story.addition}")
    for instructions, note in zip(drafts, story.notes, strict=True):
        page.locator("#id_instructions").fill(instructions)
        phone.tap("Publish…")
        page.locator("#id_note").fill(note)
        phone.tap("Publish")
    phone.tap("History")
    first_version = page.get_by_role("article").filter(has_text=story.notes[0])
    phone.photograph("restore", page.get_by_role("article").first, first_version, ring=phone.button("Restore"))
    phone.tap("Restore")


def _experiment(phone: Phone, story: Story) -> None:
    phone.choose_in_menu("Scenarios")
    phone.page.locator("#result_list").get_by_role("link", name=story.scenario, exact=True).click()
    phone.page.locator("#id_instructions").fill(f"{story.instructions} {story.addition}")
    phone.tap("Test this draft against the live version")
    phone.button("Rehearse again").wait_for()  # It appears once the rehearsals have finished.
    for name in ("Start the experiment", "Pause the experiment", "Publish B…", "Publish B anyway"):
        phone.tap(name)
    phone.choose_in_menu("Scenarios", "experiments")


def _approve_replies(phone: Phone, story: Story) -> None:
    page = phone.page
    phone.choose_in_menu("Switch the bot on or off")
    inbox = page.locator(".r-mode-inbox").filter(has_text=story.hotel)
    phone.tap("Drafts only", inbox)
    phone.photograph("modes", inbox, inbox, ring=phone.button("Bot paused", inbox))
    with phone.write_as_customer(story.inbox, story.question) as customer:
        phone.choose_in_menu("Conversations")
        page.locator(".r-queue-to-approve a").first.click()
        phone.tap("Approve and send")
        customer.locator(".message.bot", has_text="$").wait_for()
    phone.choose_in_menu("Switch the bot on or off")
    phone.tap("Bot paused", inbox)
    phone.tap("Bot live", inbox)
