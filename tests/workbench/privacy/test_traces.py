import json

from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.privacy.traces import Traces, identifiers_in


def test_short_texts_and_names_are_not_cut_out_of_other_words():
    traces = Traces(["oi"], ["Ana", "."])
    assert traces.cut_from("oi\nBoa noite, Ana. Diga oi à Anabela.") == "[…]\nBoa noite, […]. Diga oi à Anabela."
    assert Traces(["system"]).cut_from({"role": "system", "text": "system"}) == {"role": "system", "text": "[…]"}
    assert list(identifiers_in(["a@b.com.br, 123.456.789-00, 12.03.2030"])) == ["a@b.com.br", "123.456.789-00"]


@settings(max_examples=50)
@given(st.text('aé😀 \n\t"\\]').map(str.strip).filter(bool))
def test_a_message_is_found_as_a_line_and_inside_json(text):
    traces = Traces([text])
    assert traces.are_in({"content": f"before\n[remark] {text}\nafter"})
    assert traces.are_in([json.dumps({"text": text}, ensure_ascii=False)])
