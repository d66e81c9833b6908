import re

from django.db import migrations
from django.utils import timezone

from conversations.house_rules import STANDARD_HOUSE_RULES
from conversations.prompts.packing import as_fragment, pack

_AT_ONCE = 200
_VARIABLE = re.compile(r"\{\{[^{}]*\}\}")


def pack_prompts(apps, schema_editor):
    Attempt, PromptPiece = (apps.get_model("conversations", name) for name in ("Attempt", "PromptPiece"))
    inbox, today = "turn__conversation__inbox", timezone.now().date()
    columns = ("turn__conversation", "turn__version__instructions", f"{inbox}__house_rules", f"{inbox}__language")
    for batch in _batches(Attempt, "prompt", "knowledge", *columns):
        pieces = {}
        for pk, prompt, knowledge, conversation_id, instructions, house_rules, language in batch:
            if not isinstance(prompt, dict):
                continue
            rules = house_rules.strip() or STANDARD_HOUSE_RULES.get(language, "")
            shared = [*_VARIABLE.split(rules), *_VARIABLE.split(instructions or ""), *prompt.get("tools", [])]
            if knowledge:  # Before knowledge was shown, a system message could hold a customer's name and results.
                shared.append(prompt["messages"][0]["content"])
            packed, its_pieces = pack(prompt, conversation_id, map(as_fragment, shared))
            pieces |= {piece.id: piece._asdict() for piece in its_pieces}
            Attempt._base_manager.filter(pk=pk).update(prompt=packed, knowledge=knowledge)
        rows = (PromptPiece(**one, used_on=None if one["conversation_id"] else today) for one in pieces.values())
        PromptPiece._base_manager.bulk_create(rows, ignore_conflicts=True)


def _batches(Attempt, *columns):
    rows, last_id = Attempt._base_manager.order_by("pk").values_list("pk", *columns), 0
    while batch := list(rows.filter(pk__gt=last_id)[:_AT_ONCE]):
        yield batch
        last_id = batch[-1][0]


class Migration(migrations.Migration):
    dependencies = [("conversations", "0005_encrypt_urls")]

    operations = [
        migrations.RunPython(pack_prompts),
    ]
