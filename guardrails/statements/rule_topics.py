"""How the topics of rules relate to each other. Their words are in the language tables."""

# Each kind, with the topic that it is a kind of.
PARENTS = {
    **dict.fromkeys(("dog", "cat", "other_animal", "guide_dog"), "pets"),
    **dict.fromkeys(("pix", "card", "cash", "slip", "cheque", "meal_voucher"), "payment"),
    **dict.fromkeys(("credit", "debit"), "card"),
    **dict.fromkeys(("cake", "own_drinks"), "outside_food"),
    "vaping": "smoking",
}
# Allowing one of these says nothing of the wider topic.
EXCEPTIONS = frozenset({"guide_dog"})
# A wider topic that allows says nothing of these kinds.
NEVER_IMPLIED = frozenset(kind for kind, parent in PARENTS.items() if parent == "payment")
# What a customer asks to have done. "Sure!" then agrees to help, and states no rule.
REQUESTS = frozenset({"cancellation", "rescheduling", "refund", "exchange", "freezing"})
TERMS = REQUESTS | {"warranty", "insurance", "instalments", "late_hours", "meal_voucher", "cheque", "smoking"}
# Whom a customer may bring, and may as well just talk about.
COMPANIONS = frozenset({"children", "visitors", "pets", "dog", "cat", "other_animal"})
# What a business may ask a customer to bring or do first.
REQUIREMENTS = frozenset({"documents", "prescription", "fasting", "appointment", "deposit", "receipt", "vaccines"})
# "No smoking" is a rule without a verb. "No children" may only read the customer's booking back.
BANNED_BY_NO = frozenset(
    {"pets", "dog", "cat", "smoking", "vaping", "parties", "noise", "outside_food", "refund", "exchange"}
)
# What narrows a rule. Two values of one group exclude each other.
SCOPES = (
    frozenset({"indoors", "outdoors", "pool"}),
    frozenset({"small", "large"}),
    frozenset({"in_full", "in_part"}),
)
# Where or how a password may be handed out.
CHANNELS = frozenset({"front_desk", "indoors", "sign", "by_email", "by_message", "by_app"})


def family_of(topic: str) -> str:
    return family_of(PARENTS[topic]) if topic in PARENTS else topic


def is_kind_of(topic: str, wider: str) -> bool:
    return topic in PARENTS and (PARENTS[topic] == wider or is_kind_of(PARENTS[topic], wider))
