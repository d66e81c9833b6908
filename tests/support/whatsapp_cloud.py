"""An inbox of the hotel's on the scripted WhatsApp Cloud API, whose webhooks go through the real URL."""

from benchmarks.stage.fake_whatsapp_cloud import Customer
from connectors.whatsapp_cloud.settings import SETTINGS
from tests.support.hotel import post

BIA = Customer("553190000001", "BR.1001")


class Cloud:
    def __init__(self, hotel, meta, inbox=None):
        self.hotel, self.meta, self.inbox = hotel, meta, inbox or hotel.inbox
        self.url = f"/webhooks/whatsapp/{self.inbox.slug}"
        self.inbox.channel = "whatsapp_cloud"
        self.configure(**meta.settings)
        self.chat = self.chat_with(BIA.wa_id)

    def configure(self, **values):
        by_name = {setting.name: setting for setting in SETTINGS}
        for key, value in values.items():
            by_name[f"whatsapp_cloud_{key}"].write(self.inbox, value)
        self.inbox.save()

    def chat_with(self, contact_id):
        return self.hotel.chat(id=contact_id, inbox=self.inbox)

    def post(self, *changes):
        """Post a signed batch and run nothing."""
        self.hotel.skip(0.002)
        body, headers = self.meta.webhook(*changes)
        return post(self.url, body, headers=headers)

    def deliver(self, *changes):
        response = self.post(*changes)
        assert response.status_code == 200, response.json()
        self.hotel.wait()

    def say(self, text, customer=BIA, **fields):
        """Gives the message's id."""
        self.deliver(change := self.meta.text(customer, text, **fields))
        return id_of(change)

    def report_statuses(self):
        self.deliver(*self.meta.take_statuses())

    @property
    def heard(self):
        return [sent.text for sent in self.meta.sent]


def id_of(change):
    return change["value"]["messages"][0]["id"]
