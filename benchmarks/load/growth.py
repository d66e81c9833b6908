"""What much knowledge, its edits and many inboxes cost a turn and the server's memory."""

import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle
from statistics import median

from benchmarks.load.figure import Figure
from benchmarks.load.hotel import FACTUAL, Hotel, open_hotel
from benchmarks.stage.admin import Administrator, signed_in

_ARTICLES, _ARTICLE_EDITS = 2000, 31
_ROWS, _TABLE_EDITS = 5000, 10
_CUSTOMERS_AT_ONCE = 10
_FEW_INBOXES, _MANY_INBOXES, _ARTICLES_EACH = 12, 120, 40

_edits = count(1)
_samples = cycle(FACTUAL)


def articles(postgres_url: str) -> list[Figure]:
    with open_hotel(postgres_url, informed=1, articles=_ARTICLES) as hotel:
        return _after_edits(hotel, _edit_an_article, _ARTICLE_EDITS, most_megabytes=250)


def table(postgres_url: str) -> list[Figure]:
    with open_hotel(postgres_url, informed=1, rows=_ROWS) as hotel:
        return _after_edits(hotel, _edit_a_cell, _TABLE_EDITS)


def inboxes(postgres_url: str) -> list[Figure]:
    with (
        open_hotel(postgres_url, informed=_FEW_INBOXES, articles=_ARTICLES_EACH) as few,
        open_hotel(postgres_url, informed=_MANY_INBOXES, articles=_ARTICLES_EACH) as many,
    ):
        times = [
            (_turn(few, number % _FEW_INBOXES), _turn(many, number % _MANY_INBOXES))
            for number in range(5 * _MANY_INBOXES)
        ]
        among_few, among_many = map(median, zip(*times[2 * _MANY_INBOXES :], strict=True))
        megabytes = many.resident_megabytes()
    return [
        Figure(f"A turn among {_FEW_INBOXES} inboxes, median ms", among_few),
        Figure(f"Among {_MANY_INBOXES}", among_many),
        Figure("Ratio", among_many / among_few, at_most=1.3),
        Figure(f"MB with {_MANY_INBOXES}", megabytes),
    ]


def _after_edits(
    hotel: Hotel, edit: Callable[[Administrator], float], edits: int, most_megabytes: int | None = None
) -> list[Figure]:
    saves, firsts, warm, megabytes = [], [], [], []
    with signed_in(hotel.installation) as admin, ThreadPoolExecutor(_CUSTOMERS_AT_ONCE) as customers:

        def crowd_seconds() -> float:
            began = time.perf_counter()
            list(customers.map(lambda _: _turn(hotel), range(_CUSTOMERS_AT_ONCE)))
            return time.perf_counter() - began

        for _ in range(edits):
            saves.append(edit(admin))
            firsts.append(_turn(hotel))
            warm += [_turn(hotel) for _ in range(3)]
            megabytes.append(hotel.resident_megabytes())
        crowds = [(crowd_seconds(), edit(admin) and crowd_seconds()) for _ in range(5)]
    print("  MB after each edit:", *(f"{reading:.0f}" for reading in megabytes))
    return [
        Figure("Saving in the admin, median ms", median(saves) * 1000),
        Figure("A warm turn, median ms", median(warm)),
        Figure("The first turn after an edit, over that", median(firsts) / median(warm), at_most=3),
        Figure(f"{_CUSTOMERS_AT_ONCE} customers at once, seconds", median(before for before, _after in crowds)),
        Figure("The same after an edit", median(after for _before, after in crowds)),
        Figure(f"Most MB in {edits} edits", max(megabytes), at_most=most_megabytes),
        Figure("The last reading over the third", megabytes[-1] / megabytes[2], at_most=1.05),
    ]


def _turn(hotel: Hotel, number: int = 0) -> float:
    return hotel.turn(next(_samples), inbox=f"informed-{number}") * 1000


def _edit_an_article(admin: Administrator) -> float:
    page = f"/admin/scenarios/article/{_ARTICLES // 2}/change/"
    return admin.save(page, admin.page(page).fields | {"answer": f"Agora custa R$ {next(_edits)},37 por pessoa."})


def _edit_a_cell(admin: Administrator) -> float:
    fields = admin.page(page := "/admin/scenarios/table/2/change/").fields
    grid = json.loads(fields["grid"])
    grid["rows"][_ROWS // 2]["cells"][-1] = f"R$ {next(_edits)},37"
    return admin.save(page, fields | {"grid": json.dumps(grid)})
