from urllib.parse import urlsplit


def ids(response):
    return [conversation["id"] for conversation in response.json()["results"]]


def test_the_queue_is_filtered_and_paged_with_the_longest_wait_first(hotel):
    late, early, calm = hotel.chat(id="late"), hotel.chat(id="early"), hotel.chat(id="calm")
    for chat in (late, early, calm):
        chat.say("oi")
    for chat in (early, late):
        hotel.skip(1)
        chat.reply(type="handoff")
    calm.act("labels", labels=["VIP"])

    first_page = hotel.api("conversations?state=triage&limit=1")
    second_page = hotel.api(f"conversations?{urlsplit(first_page.json()['next']).query}")
    assert (ids(first_page), ids(second_page), second_page.json()["next"]) == (["early"], ["late"], None)
    assert ids(hotel.api("conversations?state=&label=vip&inbox=hotel")) == ["calm"]
    assert ids(hotel.api("conversations")) == ["calm", "early", "late"]
    assert hotel.api("conversations?state=lost").json()["error"]["field"] == "state"


def test_reading_takes_a_fixed_number_of_queries(hotel, django_assert_max_num_queries):
    for _ in range(4):
        chat = hotel.chat()
        for text in ("um", "dois", "três"):
            chat.say(text)
            chat.tool("add_label", label=text)
            chat.reply(type="silent")
    with django_assert_max_num_queries(4):
        assert len(ids(hotel.api("conversations"))) == 4
    with django_assert_max_num_queries(14):
        assert len(chat.record["turns"]) == 3


def test_a_conversation_s_id_may_be_any_text(hotel):
    chat = hotel.chat(id="grupo/São João?#1@g.us")
    chat.say("oi")
    assert chat.act("resolve").json()["id"] == chat.record["id"] == chat.id


def test_labels_are_added_and_removed(hotel):
    chat = hotel.chat()
    chat.say("oi")
    chat.act("labels", labels=["Reservou", "VIP"])
    assert chat.act("labels", remove=["vip"]).json()["labels"] == ["Reservou"]
    assert hotel.api(f"{chat.path}/labels", {"label": "x"}).json()["error"]["field"] == "labels"


def test_a_message_marked_automatic_is_stored_and_never_answered(hotel):
    chat, group = hotel.chat(), hotel.chat(kind="group")
    for one in (chat, group):
        one.say("Estamos fora do escritório.", automatic=True, mentions_bot=True)
        assert (one.dispatches, one.deliveries(), len(one.record["messages"])) == ([], [], 1)
    assert (chat.status, group.status) == (("triage", "automatic_message"), ("bot", None))
