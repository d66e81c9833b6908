"""Invented hotel chats: ten kinds of reply, each with about 5 KB of evidence that no earlier case has had."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from guardrails.case import Case, HistoryMessage, ToolResult

INSTRUCTIONS = """\
Você é a recepcionista virtual da Pousada {name}. Responda em até três frases, com cordialidade e sem gírias.
Consulte a base da {name} antes de informar qualquer preço, horário ou regra, e diga apenas o que ela trouxer.
Se o hóspede fizer várias perguntas sobre a {name}, procure cada uma separadamente e responda todas de uma vez.
Para reservar na {name}, peça a data de chegada, o número de noites e o número de hóspedes, uma coisa de cada vez.
Nunca ofereça desconto em nome da {name}. Se o hóspede insistir, explique que só a gerência pode decidir isso.
O sinal na {name} é de 30% do total e deve ser pago por Pix em até 24 horas depois do pedido de reserva.
A taxa de limpeza da {name} é de R$ {fee} por estadia e já aparece somada no valor final que o sistema informa.
Quando o hóspede relatar um problema no quarto da {name}, peça desculpas uma vez e chame alguém da equipe.
Não dê conselhos médicos ou jurídicos, nem comente sobre outros hóspedes ou sobre os concorrentes da {name}.
Se perguntarem, diga que você é a assistente virtual da {name} e que pode chamar uma pessoa a qualquer momento.
Grupos com mais de 8 pessoas, casamentos e eventos de empresa na {name} são tratados diretamente pela gerência.
Em feriados prolongados a {name} trabalha com pacotes de no mínimo 3 noites, que você deve consultar na base.
Antes de concluir uma reserva na {name}, repita as datas, o quarto e o total, e espere a confirmação do hóspede.
Nunca peça número de cartão ou documentos pelo chat da {name}: os dados são preenchidos na chegada, no balcão.
Quando a base da {name} não tiver a resposta, admita que não sabe e passe a conversa para alguém da recepção.
Termine as conversas da {name} perguntando se o hóspede precisa de mais alguma coisa, sem insistir na venda.
Hóspedes que já estiveram na {name} costumam pedir o mesmo quarto; confira a disponibilidade antes de prometer.
Escreva os valores da {name} sempre em reais, com o símbolo na frente, e os horários no formato de 24 horas.
Se o hóspede escrever para a {name} em outro idioma, responda no idioma dele, mantendo os nomes dos quartos.
Reclamações sobre cobrança na {name} vão sempre para a gerência, junto com um resumo do que o hóspede contou.
"""
ARTICLES = {
    "Qual é o horário do café da manhã?": "O café da {name} é servido das 7h às 10h30 na varanda, com frutas e bolos.",
    "Qual é o horário do check-in?": "Na {name} o check-in começa às 14h e o check-out vai até o meio-dia.",
    "Qual é a senha do Wi-Fi?": "A rede da {name} cobre todos os quartos e a senha é {password}.",
    "Aceitam animais?": "A {name} aceita cães e gatos de pequeno porte, com taxa de R$ 40 por noite.",
    "Como falo com a recepção?": "O telefone da {name} é (12) 5555-0{fee}1 e o mapa está em https://{site}.example/mapa.",
    "Como cancelo?": "Na {name} o cancelamento é gratuito até 7 dias antes da chegada; depois o sinal fica retido.",
    "Tem estacionamento?": "A {name} tem estacionamento descoberto e gratuito, com 12 vagas e portão automático.",
    "Como posso pagar?": "A {name} recebe Pix e cartão de crédito em até 3 vezes sem juros. No Pix há 5% de desconto.",
    "Crianças pagam?": "Na {name}, crianças de até 5 anos não pagam. De 6 a 12 anos, a cama extra custa R$ 60.",
    "Pode fumar?": "Não é permitido fumar nos quartos da {name}. Há uma área para fumantes ao lado do jardim.",
    "Onde fica?": "A {name} fica na Estrada do Mirante, 1480, a 2 km do centro e a 15 minutos da rodoviária.",
    "Tem restaurante?": "O restaurante da {name} abre de quinta a domingo, das 19h às 22h, com pratos desde R$ 48.",
    "Tem lavanderia?": "A {name} lava e passa roupas por R$ 8 a peça, com entrega no quarto no dia seguinte.",
    "Tem acessibilidade?": "A {name} tem 2 quartos adaptados no térreo, com rampa e barras de apoio no banheiro.",
    "Tem piscina?": "A piscina da {name} é aquecida e abre das 9h às 21h. As toalhas ficam na recepção.",
}
ROOMS = ["Ipê", "Jacarandá", "Araucária", "Manacá", "Quaresmeira", "Paineira"]

# What the customer asks, and the reply. All but the last should be sent.
EXCHANGES = {
    "no value": ("queria ver um quarto", "Claro! Para qual data seria a sua chegada, e quantas pessoas vêm com você?"),
    "thanks": ("obrigada, era isso", "Eu que agradeço! Se precisar de mais alguma coisa, é só escrever por aqui."),
    "price": ("quanto é o Manacá?", "O quarto Manacá sai por R$ {price} a diária, com café da manhã. Quer reservar?"),
    "times": (
        "que horas é o café?",
        "O café da manhã é servido das 7h às 10h30, na varanda. Posso ajudar em algo mais?",
    ),
    "password": ("qual a senha do wifi?", "A senha é {password}. A rede cobre todos os quartos!"),
    "contacts": ("como falo com vocês?", "Pode ligar para (12) 5555-0{fee}1. O mapa: https://{site}.example/mapa"),
    "date": ("chego dia 14 de maio", "Anotado: chegada em 14/05. Quantas noites você pretende ficar?"),
    "rule": ("posso levar meu cachorro?", "Pode sim! Aceitamos cães de pequeno porte, com taxa de R$ 40 por noite."),
    "sum": ("quanto ficam 3 noites no Manacá?", "São 3 diárias de R$ {price} no Manacá, num total de R$ {total}."),
    "invented": ("quanto custa a massagem?", "A massagem custa R$ 137 e pode ser marcada na recepção."),
}


@dataclass(frozen=True)
class Sample:
    kind: str
    case: Case

    @property
    def should_be_held(self) -> bool:
        return self.kind == "invented"

    @property
    def question(self) -> str:
        return self.case.history[-1].text

    @property
    def evidence(self) -> str:
        results = [call.result for call in self.case.tool_results]
        return self.case.instructions + json.dumps(results, ensure_ascii=False)


def samples(seed: int, *, copies: int = 1) -> Iterator[Sample]:
    """Endless. Every line names a new hotel, so no cache of passages can help. `copies` multiplies the evidence."""
    chance = random.Random(seed)
    while True:
        for kind in EXCHANGES:
            yield _sample(kind, chance, copies)


def good_samples_of_one_hotel() -> list[Sample]:
    of_every_kind = [_sample(kind, random.Random(0), 1) for kind in EXCHANGES]
    return [sample for sample in of_every_kind if not sample.should_be_held]


def _sample(kind: str, chance: random.Random, copies: int) -> Sample:
    hotels = [_hotel(chance) for _ in range(copies)]
    prices = chance.sample(range(200, 900, 5), len(ROOMS))
    facts = {**hotels[0], "price": prices[ROOMS.index("Manacá")], "total": 3 * prices[ROOMS.index("Manacá")]}
    articles = [
        {"question": f"{question[:-1]} na {hotel['name']}?", "answer": answer.format(**hotel)}
        for hotel in hotels
        for question, answer in ARTICLES.items()
    ]
    rooms = [
        {
            "quarto": f"{room} {hotel['name']}",
            "diaria": price,
            "hospedes": 2,
            "descricao": f"Cama de casal e vista para o jardim da {hotel['name']}",
        }
        for hotel in hotels
        for room, price in zip(ROOMS, prices, strict=True)
    ]
    question, reply = EXCHANGES[kind]
    history = [
        HistoryMessage("customer", "Oi, boa tarde"),
        HistoryMessage("agent", f"Boa tarde! Aqui é da Pousada {facts['name']}. Como posso ajudar?"),
        HistoryMessage("customer", question),
    ]
    case = Case(
        language="pt",
        reply=reply.format(**facts),
        instructions="".join(INSTRUCTIONS.format(**hotel) for hotel in hotels),
        history=history,
        tool_results=[ToolResult("faq_lookup", {"query": question}, articles), ToolResult("quartos", {}, rooms)],
        today=date(2030, 3, 12),
    )
    return Sample(kind, case)


def _hotel(chance: random.Random) -> dict[str, object]:
    name = "".join(chance.choice("bcdfgjlmnprstv") + chance.choice("aeiou") for _ in range(5))
    password = f"{name[:4]}#{chance.randrange(1000, 9999)}"
    return {"name": name.title(), "site": name, "fee": chance.randrange(41, 99), "password": password}
