from tests.conversations.attachments.helpers import photo
from tests.support.peers import completion


def test_a_long_caption_reaches_the_model_and_a_very_long_one_is_visibly_cut(hotel, model):
    model.script = [completion("Recebi.")]
    long, very_long = "a" * 1020, "b" * 9000
    hotel.chat().say(None, attachments=[photo(caption=long, thumbnail="c" * 2000), photo(caption=very_long)])
    said = model.requests[0].json["messages"][-1]["content"]
    assert long in said
    assert "bbb…" in said
    assert "ccc" not in said
