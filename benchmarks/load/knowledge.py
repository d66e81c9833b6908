"""Invented knowledge of any size, around the articles and rooms that the sample questions ask about."""

import random
from typing import Any

from benchmarks.chat_cases import Sample
from benchmarks.history_words import rare_words


def knowledge_base(slug: str, sample: Sample, *, articles: int = 0, rows: int = 0) -> dict[str, Any]:
    """With so many more articles, and a table of so many rows. Every sentence differs from another base's."""
    chance = random.Random(slug)
    known, rooms = (call.result for call in sample.case.tool_results)
    tables = [
        {
            "name": "Quartos",
            "columns": ["Quarto", "Diária"],
            "rows": [[r["quarto"], f"R$ {r['diaria']}"] for r in rooms],
        }
    ]
    if rows:
        items = [[f"{rare_words(chance, 2)} {number}", rare_words(chance, 3), _price(chance)] for number in range(rows)]
        tables.append({"name": "Loja", "columns": ["Produto", "Descrição", "Preço"], "rows": items})
    return {"slug": slug, "articles": [*known, *(_article(chance, n) for n in range(articles))], "tables": tables}


def _article(chance: random.Random, number: int) -> dict[str, str]:
    thing = f"{rare_words(chance, 2)} {number}"
    return {
        "question": f"Como funciona o {thing}?",
        "answer": f"O {thing} custa {_price(chance)} e fica aberto das {chance.randrange(6, 12)}h às 18h. "
        f"Para usar o {rare_words(chance, 3)}, peça na recepção com um dia de antecedência. "
        f"Não é permitido levar {rare_words(chance, 4)} para a área de {rare_words(chance, 2)}.",
    }


def _price(chance: random.Random) -> str:
    return f"R$ {chance.randrange(1000, 5000)},{chance.randrange(10, 99)}"
