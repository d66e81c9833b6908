import json

from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.privacy.redaction import Redactor, identifiers_in


def test_short_texts_and_names_are_not_cut_out_of_other_words():
    redactor = Redactor(["oi"], ["Ana", "."])
    assert redactor.redact("oi\nBoa noite, Ana. Diga oi à Anabela.") == "[…]\nBoa noite, […]. Diga oi à Anabela."
    assert Redactor(["system"]).redact({"role": "system", "text": "system"}) == {"role": "system", "text": "[…]"}
    assert list(identifiers_in(["a@b.com.br, 123.456.789-00, 12.03.2030"])) == ["a@b.com.br", "123.456.789-00"]


@settings(max_examples=50)
@given(st.text('aé😀 \n\t"\\]').map(str.strip).filter(bool))
def test_a_message_is_found_as_a_line_and_inside_json(text):
    redactor = Redactor([text])
    assert redactor.matches({"content": f"before\n[remark] {text}\nafter"})
    assert redactor.matches([json.dumps({"text": text}, ensure_ascii=False)])
