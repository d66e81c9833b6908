"""What the invented customers are called and what they say, with the words that the benchmark searches for."""

import random
from itertools import accumulate

COMMON_WORD = "reserva"  # In about one message in seven.
RARE_WORD = "saxofone"  # In a few messages, spread over the whole history however long it is.
ABSENT_WORD = "dirigível"
COMMON_NAME = "Maria"
RARE_NAME = "Zuleica Pimentel"  # Whoever says the rare word.

_FIRST_NAMES = "Maria Ana João José Carlos Paula Fernanda Lucas Júlia Pedro Márcia Rafael Beatriz André Camila Luís"
_LAST_NAMES = "Silva Santos Oliveira Souza Lima Pereira Costa Rodrigues Almeida Araújo Gonçalves Ribeiro Barbosa Rocha"
_FIRST, _LAST = _FIRST_NAMES.split(), _LAST_NAMES.split()

_EXCHANGES = [
    ("Oi, bom dia! Queria fazer uma reserva", "Claro! Para quais datas seria a reserva, e para quantas pessoas?"),
    ("Quanto custa a diária para casal?", "O quarto de casal sai por R$ 320 a diária, com café da manhã incluído."),
    ("Qual é a senha do wifi?", "A rede é Mirante, e a senha está no cartão que fica junto com a chave."),
    ("Vocês aceitam cachorro?", "Aceitamos cães e gatos de pequeno porte, com uma taxa de R$ 50 por estadia."),
    ("Que horas é o café da manhã?", "O café da manhã é servido na varanda, das 7h às 10h30, todos os dias."),
    ("Tem estacionamento coberto?", "Temos garagem coberta, por R$ 30 a noite. Quer que eu guarde uma vaga?"),
    ("Posso pagar com pix ou cartão?", "Aceitamos Pix e cartão de crédito, em até três vezes sem juros."),
]
# What the knowledge lacks: a question, and what staff answer.
_UNKNOWN = [
    ("Vocês buscam no aeroporto?", "Fazemos o traslado do aeroporto de van, por R$ 90 o trecho."),
    ("Tem transfer?", "Sim, a van faz o traslado do aeroporto por R$ 90."),
    ("Tem berço para bebê?", "Emprestamos berço e banheira, sem custo."),
    ("Tem sauna?", "A sauna fica no terraço, e abre das 16h às 21h."),
]
ARTICLES = dict(_EXCHANGES[1:])
UNKNOWN_WORD = "traslado"

# A long tail of rarer words, as real messages have: the nth is said 1/n as often as the first.
_SYLLABLES = [consonant + vowel for consonant in "bcdfglmnptv" for vowel in "aeiou"]
_TAIL = [first + second + third for first in _SYLLABLES for second in _SYLLABLES for third in _SYLLABLES[::4]]
_TAIL_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_TAIL) + 1)))


def name(chance: random.Random) -> str:
    return f"{chance.choice(_FIRST)} {chance.choice(_LAST)} {chance.choice(_LAST)}"


def exchange(chance: random.Random, *, is_known: bool = True) -> tuple[str, str]:
    question, answer = chance.choice(_EXCHANGES if is_known else _UNKNOWN)
    return f"{question} {rare_words(chance, 3)}", answer


def rare_words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(_TAIL, cum_weights=_TAIL_WEIGHTS, k=count))
