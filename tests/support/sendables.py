"""Files and places for the bot to send."""

from django.utils import timezone

from plumbing.files import save_file
from tests.support.hotel import make_scenario

PDF = b"%PDF-1.4\n1 0 obj\n<<>>\nendobj\n"
TOOLS = ["faq_lookup", "handoff", "send_file", "send_location", "offer_choices"]


def add_file(base, title, description=""):
    file = save_file(PDF, name="scan-0412.pdf", now=timezone.now())
    return base.files.create(title=title, description=description, file=file)


def add_place(base, title):
    return base.places.create(title=title, address="Rua Alta, 10", position="-22.7392, -45.5917")


def let_the_bot_send(hotel):
    """Gives the hotel a menu, a photo and a place, and a default scenario that may send them. Returns its base."""
    hotel.configure(default_scenario=make_scenario("sending", tools=TOOLS))
    base = hotel.inbox.knowledge.get()
    add_file(base, "Cardápio", "Pratos do restaurante.")
    add_file(base, "Suíte", "A suíte tem 35 m² e varanda.")
    add_place(base, "Hotel Mirante")
    return base
