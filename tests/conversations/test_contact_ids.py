from django.utils import timezone

from conversations.contact_ids import contact_ids_of, find_contact_id, resolve_contact_id


def resolve(hotel, *ids, **more):
    return resolve_contact_id(hotel.inbox, ids, now=timezone.now(), **more)


def test_every_id_of_a_person_gives_the_number_first_seen(hotel):
    assert resolve(hotel, "BR.1", "553190000001") == "553190000001"
    assert resolve(hotel, "BR.1") == resolve(hotel, "5531990000001", "BR.2") == "553190000001"
    assert contact_ids_of(hotel.inbox, "553190000001") == ["5531990000001", "BR.2", "BR.1"]
    assert (find_contact_id(hotel.inbox, "BR.2"), find_contact_id(hotel.inbox, "BR.3")) == ("553190000001", None)
    assert hotel.inbox.contacts.count() == 1
