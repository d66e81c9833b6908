from django.test import Client

from conversations.models import Message

HOUR = 3600
PATH = "inboxes/hotel/scheduled"
TEXT = "Sua consulta é às 16h e custa R$ 135."


def schedule(chat, at="2030-03-12T14:00", **fields):
    body = {"id": "r1", "conversation_id": chat.id, "send_at": at, "text": TEXT, **fields}
    return chat.hotel.api(PATH, {name: value for name, value in body.items() if value is not None})


def outcome(hotel, id="r1"):
    record = hotel.api(f"{PATH}/{id}").json()
    return record["status"], record["reason"]


def cancel(hotel, id="r1"):
    return Client().delete(f"/api/v1/{PATH}/{id}", headers={"Authorization": f"Bearer {hotel.key}"})


def notes(chat):
    return "\n".join(chat.row.messages.filter(role=Message.Role.NOTE).values_list("text", flat=True))
