"""The contact fields of the tests' hotel, and short ways to save and read them."""

CPF = "529.982.247-25"
FIELDS = [
    {"key": "name", "title": "Nome completo", "kind": "name"},
    {"key": "phone", "title": "Telefone", "kind": "phone"},
    {"key": "email", "title": "E-mail", "kind": "email"},
    {"key": "cpf", "title": "CPF", "kind": "cpf"},
    {"key": "notes", "title": "Observações", "kind": "text"},
    {"key": "born", "title": "Nascimento", "kind": "date"},
]


def save(chat, **details):
    return chat.tool("save_contact_details", **details).json()


def details_path(sender_id):
    return f"inboxes/hotel/contacts/{sender_id}/details"


def stored(hotel, sender_id):
    return {one["key"]: one["value"] for one in hotel.api(details_path(sender_id)).json()["details"] if one["value"]}


def chat_with_details(hotel, text, **details):
    hotel.configure(contact_fields=FIELDS)
    chat = hotel.chat()
    chat.say(text)
    assert save(chat, **details)["ok"]
    return chat
