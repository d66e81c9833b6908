"""Recognises a customer's request to stop automatic messages, or to get them again, in any of the languages.

Patterns are matched against whole clauses, in lower case and with no accents, so "can I stop by?" is no request.
"""

import re
from dataclasses import dataclass

from plumbing.text import fold

_LONGEST_TEXT = 600
_CLAUSE_END = re.compile(r"[.,;:!?\n]+| (?:and|but|e|y|pero) ")
_WORD = re.compile(r"[^\W_]+")

_COURTESY = (
    "(?:please|pls|thanks|thank you|hi|hello|ok|just|now|por favor|pfv|pf|favor|obrigad[oa]|oi|ola|bom dia|boa tarde"
    "|boa noite|hola|gracias|porfa|ya)"
)
_MESSAGES = (
    "(?:(?:any|more|these|those|the|your|all"
    "|mais|nenhuma?|ess[ae]s?|est[aeo]s?|[ao]s?|suas|seus|mas|ningun|l[ao]s|sus) ){0,3}"
    "(?:messages?|texts|reminders?|notifications|mensage(?:m|ns)|msgs?|lembretes?|notificacoes|avisos|mensajes?"
    "|recordatorios?|notificaciones)"
    "(?: (?:anymore|any more|again|from you|to me|automatic[ao]s|de voces|de vcs|pra mim|para mim|de ustedes))?"
)
_STOP_WORDS = re.compile(  # Only as the whole message. "Cancel" is not among them: it usually means the booking.
    "stop|stop all|stopall|unsubscribe|opt ?out|parar|pare|parem|sair|descadastrar|baja|detener|paren"
)
_STOP_CLAUSES = re.compile(
    "|".join(
        [
            f"(?:(?:can|could|will|would) you (?:please )?)?(?:stop|quit) (?:(?:sending (?:me )?)?{_MESSAGES}"
            "|(?:messaging|texting|contacting|writing to|reminding) me|messaging|texting)",
            f"(?:do not|dont|never) (?:send (?:me )?{_MESSAGES}"
            "|(?:message|text|contact|write to) me(?: again| anymore| any more)?)",
            f"i (?:do not|dont|no longer) want (?:to (?:get|receive) )?{_MESSAGES}|no more {_MESSAGES}",
            "(?:i want to |i would like to |id like to )unsubscribe|unsubscribe me|leave me alone",
            "(?:remove me|take me) (?:from|off) (?:the|your|this) (?:mailing )?list",
            "(?:(?:podem?|quero) )?(?:par[ae]m?|parar) "
            f"(?:de (?:me )?(?:mandar|enviar|receber) {_MESSAGES}|(?:com )?{_MESSAGES}"
            "|de me (?:escrever|incomodar|perturbar|chamar)|de receber)",
            f"(?:eu )?(?:nao|n) (?:quero|desejo) (?:mais )?(?:(?:receber )?{_MESSAGES}|receber (?:mais )?nada)",
            "(?:eu )?(?:nao|n) (?:quero|desejo) (?:mais receber|receber mais)",
            f"(?:nao|n) (?:me )?(?:mand|envi)[ae]m? (?:{_MESSAGES}|mais nada)|nao me (?:escrev|procur)[ae]m? mais",
            f"chega de {_MESSAGES}|me (?:tir|remov|exclu)[ae]m? (?:da|dessa|desta) lista|quero sair da lista",
            "(?:quero )?me descadastr(?:ar|em?|a)|me deix[ae]m? em paz",
            f"dej[ae]n? de (?:(?:enviar|mandar)(?:me)? {_MESSAGES}|escribirme|molestarme)",
            f"no (?:quiero|deseo) (?:recibir )?{_MESSAGES}|no mas {_MESSAGES}",
            f"no me (?:(?:envi|mand)e[sn]? {_MESSAGES}|escriba[sn]? mas)",
            "(?:quiero )?(?:darme|de[n]?me|dame) de baja(?: de (?:la lista|los mensajes|los recordatorios))",
            "(?:saquen?|quiten?|borren?)me de (?:la|su|esta) lista|dej[ae]n?me en paz",
        ]
    )
)
_START_WORDS = re.compile("start|unstop|subscribe|voltar|alta")
_START_CLAUSES = re.compile(
    f"(?:i want (?:to (?:get|receive) )?|(?:you can )?send me ){_MESSAGES}"
    f"|(?:eu )?quero (?:voltar a )?receber {_MESSAGES}(?: de novo| novamente)?|quero voltar a receber"
    f"|podem? (?:voltar a )?(?:me )?(?:mandar|enviar) {_MESSAGES}(?: de novo| novamente)?"
    f"|quiero (?:volver a )?recibir {_MESSAGES}(?: de nuevo| otra vez)?"
)
_AROUND = re.compile(rf"^(?:{_COURTESY}(?: |$))+|(?: {_COURTESY})+$")


@dataclass(frozen=True)
class OptRequest:
    stops: bool
    is_whole_message: bool  # So the message needs no other answer.


def find_opt_out(text: str) -> OptRequest | None:
    return _find(text, _STOP_WORDS, _STOP_CLAUSES, stops=True)


def find_opt_in(text: str) -> OptRequest | None:
    return _find(text, _START_WORDS, _START_CLAUSES, stops=False)


def _find(text: str, words: re.Pattern[str], phrases: re.Pattern[str], *, stops: bool) -> OptRequest | None:
    folded = fold(text[:_LONGEST_TEXT]).replace("'", "").replace("’", "")
    spelled = (_AROUND.sub("", " ".join(_WORD.findall(clause))) for clause in _CLAUSE_END.split(folded))
    clauses = list(filter(None, spelled))
    if clauses and "?" not in folded and all(words.fullmatch(one) or phrases.fullmatch(one) for one in clauses):
        return OptRequest(stops, is_whole_message=len(text) <= _LONGEST_TEXT)
    return OptRequest(stops, is_whole_message=False) if any(map(phrases.fullmatch, clauses)) else None
