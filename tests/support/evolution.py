"""The hotel on WhatsApp, through a scripted Evolution API."""

from django.core.cache import cache
from django.test import Client
from django.urls import reverse

from benchmarks.stage.fake_evolution import Person
from connectors.evolution import settings
from conversations.models import Alarm

SECRET = "the-inbox-secret-0123456789"
WEBHOOK_URL = "http://testserver/webhooks/evolution/hotel"
BIA = Person("553190000001", "Bia", "111000000000001")


class Evolution:
    """`server` is the far end. Roteiro gets its webhooks only in `settle`."""

    def __init__(self, hotel, server):
        self.hotel, self.server, self.inbox = hotel, server, hotel.inbox
        cache.clear()  # Ids are reused from test to test.
        self.inbox.channel, self.inbox.secret = "evolution", SECRET
        self.configure(URL=server.url, INSTANCE=server.instance, API_KEY=server.token, GROUPS=[])
        server.set_webhook(WEBHOOK_URL, SECRET)

    def configure(self, **values):
        for name, value in values.items():
            getattr(settings, name).write(self.inbox, value)
        self.inbox.save()

    def post(self, url, body, headers):
        self.hotel.skip(0.002)
        return Client().post(url, body, content_type="application/json", headers=headers).status_code

    def settle(self, seconds=0):
        """Exchange webhooks and run jobs until neither side has anything to do."""
        assert set(self.server.flush(self.post)) <= {200}
        self.hotel.wait(seconds)
        if self.server.pending:
            self.settle()

    def say(self, content, person=BIA, **options):
        message_id = self.server.write(person, content, **options)
        self.settle()
        return message_id

    def chat(self, who=BIA):
        return self.hotel.chat(id=getattr(who, "number", "") or who.jid)

    def reply(self, text, to=BIA, **fields):
        outcome = self.chat(to).reply(text, **fields)
        self.settle()
        return outcome

    def join_group(self, *members):
        group = self.server.add_group("Hóspedes", *members)
        self.configure(GROUPS=[group.jid])
        return group

    def page(self, name="steps"):
        return reverse(f"evolution-{name}", args=[self.inbox.pk])

    def calls(self, action):
        return [request for request in self.server.requests if f"/{action}" in request.path]

    @property
    def heard(self):
        return [sent.text for sent in self.server.sent]

    @property
    def alarms(self):
        return list(Alarm.objects.filter(cleared_at=None).values_list("kind", flat=True))
