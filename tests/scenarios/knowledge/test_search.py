from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenarios.knowledge.search import Entry, SearchIndex
from scenarios.text.languages import LANGUAGES, load_language

ENTRIES = {
    "pt": [
        Entry(1, "Quanto custa a mensalidade?", "A mensalidade custa R$ 99, com toalha."),
        Entry(2, "Qual é o horário do check-in?", "A partir das 15h."),
        Entry(3, "Qual é a senha do Wi-Fi?", "É treino_55."),
        Entry(4, "Quais são as formas de pagamento?", "Pix ou boleto."),
        Entry(5, "Tem sauna?", "Sim, seca e a vapor.", phrasings=["Existe banho turco?"]),
        Entry(6, "Como funciona o cancelamento?", "Avise antes. Retemos metade da matrícula."),
        Entry(7, "Aceitam animais?", "Só na recepção."),
        Entry(8, "Onde fica a loja?", "Na Rua Sete, 40."),
        Entry(9, "Tem micro-ondas?", "Sim, na copa."),
    ],
    "en": [
        Entry(1, "What are your opening hours?", "Weekdays from 9am to 5pm."),
        Entry(2, "How much is delivery?", "Delivery is $4."),
        Entry(3, "How long does delivery take?", "Two days."),
        Entry(4, "How do I return a product?", "Use the label in the box."),
        Entry(5, "Do you repair the Pixel 7?", "Yes, while you wait."),
        Entry(6, "What if my parcel is damaged?", "Send us a photo."),
    ],
    "es": [
        Entry(1, "¿Cuánto cuesta la limpieza dental?", "Cuesta 45 €."),
        Entry(2, "¿Tienen aparcamiento?", "Sí, gratuito."),
        Entry(3, "¿Cómo cancelo una cita?", "Avísanos un día antes."),
        Entry(4, "¿Hay yoga los sábados?", "Sí, a las 10:00."),
    ],
}
INDEXES = {language: SearchIndex(entries, language) for language, entries in ENTRIES.items()}


def found(language, query, **options):
    return [entry.id for entry in INDEXES[language].search(query, **options)]


@pytest.mark.parametrize(
    ("language", "query", "expected"),
    [
        ("pt", "oi, boa tarde! queria saber o valor da mensalidade pra esse mês", 1),
        ("pt", "qto ta a mensalidde", 1),
        ("pt", "preço das mensalidades para estudantes", 1),
        ("pt", "que horas posso fazer checkin?", 2),
        ("pt", "wifi senha rede acesso", 3),
        ("pt", "acabei de entrar na esteira, vcs tem internet?", 3),
        ("pt", "como posso pagar", 4),
        ("pt", "aceita pix?", 4),
        ("pt", "tem banho turco?", 5),
        ("pt", "tem sauna e piscina?", 5),
        ("pt", "quero cancelar", 6),
        ("pt", "tenho um gatinho. pode?", 7),
        ("pt", "qual o endereço?", 8),
        ("pt", "tem microondas?", 9),
        ("en", "hi, what time do u close today", 1),
        ("en", "shipping cost", 2),
        ("en", "how long is shiping?", 3),
        ("en", "can I return these boots?", 4),
        ("en", "can you repair my pixel 7", 5),
        ("en", "my parcel arrived damaged", 6),
        ("es", "hola, precio de una limpiesa?", 1),
        ("es", "dónde puedo aparcar el coche", 2),
        ("es", "necesito anular mi cita de mañana", 3),
    ],
)
def test_finds_the_article_first(language, query, expected):
    assert found(language, query)[:1] == [expected]


@pytest.mark.parametrize(
    ("language", "query"),
    [
        ("pt", "quanto custa o armário?"),
        ("pt", "quanto custa o show?"),
        ("es", "quiero una cita"),
        ("pt", "horário do check-out"),
        ("pt", "qual a senha do armário?"),
        ("pt", "quanto custa a mensalidade do estacionamento?"),
        ("pt", "quanto custa a sauna?"),
        ("pt", "quanto custa a toalha?"),
        ("pt", "quero fazer matrícula"),
        ("pt", "já fiz o check-in, tem bebedouro?"),
        ("pt", "wifi lento"),
        ("pt", "tem banco turco?"),
        ("pt", "onde fica o vestiário?"),
        ("pt", "bom dia, tudo bem?"),
        ("pt", ""),
        ("en", "pharmacy opening hours"),
        ("en", "do you repair the pixel 8?"),
        ("es", "¿cuánto cuesta un implante dental?"),
        ("es", "¿hay yoga los domingos?"),
    ],
)
def test_finds_nothing_rather_than_the_nearest_article(language, query):
    assert found(language, query) == []


def test_the_limit_holds():
    assert sorted(found("en", "delivery")) == [2, 3]
    assert len(found("en", "delivery", limit=1)) == 1


def test_an_empty_knowledge_base_finds_nothing():
    assert SearchIndex([], "pt").search("qual o preço?") == []


def test_a_language_without_rules_is_searched_by_its_words():
    entry = Entry(1, "Frühstück Zeiten", "Ab sieben.")
    assert SearchIndex([entry], "de").search("fruhstuck") == [entry]


def test_one_article_among_two_thousand():
    crowd = [Entry(100 + n, f"Quanto custa o tênis modelo {n}?", f"Custa R$ {n},90.") for n in range(2000)]
    index = SearchIndex([*crowd, *ENTRIES["pt"]], "pt")
    assert index.search("valor do tenis modelo 1234")[0].id == 1334
    assert [entry.id for entry in index.search("valor da mensalidade")] == [1]
    assert index.search("quanto custa o boné?") == []


def test_threads_share_an_index():
    queries = [f"mensalidade {'abcdefghij'[n % 10] * 2}{'klmnopqrst'[n // 10]}mente" for n in range(100)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda query: found("pt", query), queries)) == [[1]] * 100


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_question_finds_its_own_article(language):
    assert load_language(language).aspects.keys() == load_language("en").aspects.keys()
    for entry in ENTRIES[language]:
        assert found(language, entry.question)[0] == entry.id


@given(st.text(st.characters(exclude_categories=())), st.permutations(ENTRIES["en"]))
def test_results_do_not_depend_on_the_order_of_entries(noise, entries):
    query = f"{noise}. delivery?"
    assert SearchIndex(entries, "en").search(query) == INDEXES["en"].search(query)


def test_booking_and_cancelling_are_not_answered_by_a_stray_word():
    entries = [
        Entry(1, "Documentos", "Na primeira consulta traga um documento com foto."),
        Entry(2, "Formas de pagamento", "Pix ou cartão."),
    ]
    index = SearchIndex(entries, "pt")
    assert index.search("quero marcar uma consulta") == index.search("preciso desmarcar, paga multa?") == []
