import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plumbing.text import fold
from scenarios.routing.keywords import KeywordIndex, KeywordMatch, Trigger, clean_keywords


def matches(keyword, text, language="pt"):
    return KeywordIndex([Trigger("only", [keyword])], language).rank(text) == [KeywordMatch("only", (keyword,))]


def order(text, *triggers):
    return [match.key for match in KeywordIndex(triggers, "pt").rank(text)]


@pytest.mark.parametrize(
    ("keyword", "text"),
    [
        ("mala", "e as MALAS?"),
        ("almoço", "tem almoco"),
        ("almoço", unicodedata.normalize("NFD", "o almoço")),
        ("almoco", "*ALMOÇO*"),
        ("trocar quarto", "posso trocar\nquarto"),
        ("trocar quarto", "trocar 🙏 *quarto*"),
        ("taxa da entrega", "as taxas das entregas"),
        ("a conta", "as contas"),
        ("almoço?", "almoço"),
        ("água", "copo d'água"),
        ("Acme", "Acme™"),
        ("予約", "明日の予約をしたい"),
        ("退款", "我要退款。"),
        ("wifi", "请问wifi密码"),
        ("จอง", "อยากจองห้อง"),
        ("예약", "예약을 하고 싶어요"),
        ("حجز", "أريد حجز غرفة"),
        ("C++", "curso de c++?"),
        (".NET", "vaga .net"),
        ("#promo", "vi o #PROMO"),
        ("promo", "vi o #promo"),
        ("🍕", "quero🍕🍕"),
        ("👍", "👍🏽"),
        (":)", "oi :)"),
        ("24/7", "abre 24/7?"),
    ],
)
def test_matches(keyword, text):
    assert matches(keyword, text)


@pytest.mark.parametrize(
    ("keyword", "text"),
    [
        ("mala", "que malandro"),
        ("cama", "acamado"),
        ("reserva", "reservado"),
        ("mal", "quero mais"),
        ("me", "por mês"),
        ("apagar", "valor a pagar"),
        ("trocar quarto", "quarto trocar"),
        ("trocar quarto", "trocar meu quarto"),
        ("25", "2-5"),
        ("かき", "かぎ"),
        ("ขาว", "ข้าว"),
        ("ไม", "ไม่"),
        ("कम", "कमी"),
        ("C++", "vitamina c"),
        ("C++", "c#"),
        (".NET", "net"),
        ("#promo", "promo"),
        ("🇸🇪", "🇺🇸🇪🇸"),
        ("", "qualquer coisa"),
    ],
)
def test_does_not_match(keyword, text):
    assert not matches(keyword, text)


@pytest.mark.parametrize(
    ("language", "singular", "plural"),
    [
        ("pt", "promoção", "promoções"),
        ("pt", "pão", "pães"),
        ("pt", "hotel", "hotéis"),
        ("pt", "viagem", "viagens"),
        ("pt", "mês", "meses"),
        ("pt-BR", "animal pequeno", "animais pequenos"),
        ("en", "policy", "policies"),
        ("en", "gift box", "gift boxes"),
        ("en", "child", "children"),
        ("es", "habitación doble", "habitaciones dobles"),
        ("es", "luz", "luces"),
        ("es", "el pedido", "los pedidos"),
    ],
)
def test_plurals_meet_in_both_directions(language, singular, plural):
    assert matches(singular, plural, language)
    assert matches(plural, singular, language)


@pytest.mark.parametrize(("one", "other"), [("new", "news"), ("hi", "his"), ("ins", "in"), ("car", "cares")])
def test_words_that_only_look_like_a_pair_do_not_meet(one, other):
    assert not matches(one, other, "en")
    assert not matches(other, one, "en")


@pytest.mark.parametrize("keyword", ["senha wi-fi", "senha wi fi", "senha wifi"])
@pytest.mark.parametrize("text", ["Senha Wi-Fi", "senha wi fi", "senha WIFI"])
def test_hyphens_and_spaces_inside_a_word_do_not_matter(keyword, text):
    assert matches(keyword, text)


def test_a_language_without_rules_still_matches_whole_words():
    assert matches("Zimmer", "ein zimmer frei?", "de")
    assert not matches("Zimmer", "zimmers", "de")


@given(st.permutations([Trigger("a", ["pedido", "trocar"]), Trigger("b", ["trocar pedido"])]))
def test_a_phrase_beats_the_words_inside_it_whichever_was_made_first(triggers):
    assert order("quero trocar pedido", *triggers) == ["b"]
    assert order("trocar pedido, sim, trocar", *triggers) == ["b", "a"]


def test_priority_beats_a_longer_match():
    assert order("trocar pedido", Trigger("a", ["trocar pedido"]), Trigger("b", ["pedido"], priority=1)) == ["b", "a"]


def test_more_matches_win_and_then_longer_ones():
    triggers = Trigger("a", ["pix"]), Trigger("b", ["estacionamento"]), Trigger("c", ["cama", "sofá"])
    assert order("pix estacionamento sofá cama", *triggers) == ["c", "b", "a"]


def test_repeats_and_listed_plurals_count_once():
    index = KeywordIndex([Trigger("a", ["mala", "Malas"]), Trigger("b", ["bagagem"])], "pt")
    assert index.rank("malas, mala, malas e bagagem") == [
        KeywordMatch("b", ("bagagem",)),
        KeywordMatch("a", ("Malas",)),
    ]


def test_the_exact_spelling_settles_a_tie():
    assert order("malas", Trigger("a", ["mala"]), Trigger("b", ["malas"])) == ["b", "a"]


phrases = st.lists(st.sampled_from(["sol", "sóis", "mar", "wi", "fi", "wifi", "+", "-"]), max_size=4).map(" ".join)


@given(st.lists(st.tuples(st.lists(phrases, max_size=3), st.integers(0, 1)), max_size=5), phrases)
def test_rank_never_depends_on_creation_order(drawn, text):
    forwards = [Trigger(str(key), keywords, priority) for key, (keywords, priority) in enumerate(drawn)]
    backwards = [Trigger(trigger.key, trigger.keywords[::-1], trigger.priority) for trigger in reversed(forwards)]
    assert KeywordIndex(forwards, "pt").rank(text) == KeywordIndex(backwards, "pt").rank(text)


@given(st.text(st.characters(exclude_categories=()), max_size=12))
def test_every_clean_keyword_matches_itself(raw):
    for keyword in clean_keywords(raw):
        assert matches(keyword, keyword)


def test_a_pasted_list_becomes_one_clean_list():
    pasted = '- Almoço, "jantar";; almoco\r\n\n• café   da manhã\t“ceia” “lanche”\n2) C++, #promo , ALMOÇO,1,5 litro'
    expected = ["Almoço", "jantar", "café da manhã", "ceia", "lanche", "C++", "#promo", "1,5 litro"]
    assert clean_keywords(pasted) == expected


def test_items_of_a_list_are_cleaned_too():
    assert clean_keywords(["a, b", " ", "B", "['c', 'd']"]) == ["a", "b", "c", "d"]


@given(st.text("aáA1,;\n\"' -•.)", max_size=20))
def test_cleaning_is_stable_and_leaves_no_repeats(raw):
    cleaned = clean_keywords(raw)
    assert clean_keywords(cleaned) == cleaned
    assert len({fold(keyword) for keyword in cleaned}) == len(cleaned)
