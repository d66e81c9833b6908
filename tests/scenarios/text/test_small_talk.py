import pytest

from scenarios.text.small_talk import small_talk


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("pt", "Oiii, bom dia! Td bem?", "greeting"),
        ("pt", "boa noite pessoal 😊", "greeting"),
        ("pt", "ok, mto obrigada pela ajuda!", "thanks"),
        ("pt", "obrigado, boa noite", "thanks"),
        ("pt", "kkkkk vlw", "thanks"),
        ("pt", "👍🏽", "thanks"),
        ("pt", "❤️❤️", "thanks"),
        ("pt", "bom dia, tem quarto?", None),
        ("pt", "obrigado, mas não resolveu", None),
        ("pt", "ok 2", None),
        ("pt", "sim", None),
        ("pt", "muito", None),
        ("pt", "certo?", None),
        ("pt", "???", None),
        ("pt", "\ufffd", None),
        ("pt", "", None),
        ("en", "Hey there, how's it going?", "greeting"),
        ("en", "Great, thank u so much. Bye!", "thanks"),
        ("en", "hello I need help", None),
        ("en", "مرحبا", None),
        ("es", "¡Hola, buenas tardes!", "greeting"),
        ("es", "vale, muchas gracias jajaja", "thanks"),
        ("es", "¿cuánto vale?", None),
    ],
)
def test_small_talk(language, text, expected):
    assert small_talk(text, language) == expected
