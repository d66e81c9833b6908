"""Invents a hotel's traffic, one customer's visit at a time, as the rows that the engine would have left."""

import random
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User

from benchmarks import history_words as words
from benchmarks.history_tables import Table, loading
from conversations import models
from scenarios.models import Article, KnowledgeBase, Scenario
from scenarios.publishing import publish

RECENT = timedelta(days=92)  # Covers the dashboard's longest period.
HISTORY = timedelta(days=3 * 365)
REGULAR, LATEST = "regular", "latest"  # The ids of two conversations, of which only the first grows with history.

_MESSAGES_A_VISIT = 4.8
_RARE_VISITS = 5
_WAITING = 40
_REASONS = ["agent_handoff"] * 5 + ["customer_asked"] * 3 + ["ungrounded", "promised_to_check", "timeout"]
_GUARDS = ["grounding"] * 5 + ["rules", "actions", "machine_text"]
_LABELS = ["reserva", "reclamação", "vip", "evento", "pagamento"]

Row = dict[str, Any]


def fill(*, history: int, recent: int, now: datetime) -> int:
    """Fills an empty database, and returns how many messages it holds. `recent` alone decides the recent traffic."""
    traffic = _Traffic(now)
    with loading(traffic.tables):
        traffic.play(history, since=now - RECENT - HISTORY, span=HISTORY - timedelta(days=1), seed=1)
        traffic.play(recent, since=now - RECENT, span=RECENT - timedelta(hours=1), seed=2)
        traffic.finish(now)
    return traffic.messages.count


class _Traffic:
    def __init__(self, now: datetime) -> None:
        self.contacts, self.conversations = Table(models.Contact), Table(models.Conversation)
        self.messages, self.deliveries = Table(models.Message), Table(models.Delivery)
        self.turns, self.attempts, self.findings = Table(models.Turn), Table(models.Attempt), Table(models.Finding)
        self.calls, self.changes = Table(models.ToolCall), Table(models.StateChange)
        self.labellings = Table(models.ConversationLabel)
        self.tables = [table for table in vars(self).values() if isinstance(table, Table)]

        self.scenario = Scenario.objects.create(slug="geral", name="Geral", instructions="Ajude.", tools=["faq_lookup"])
        publish(self.scenario, now=now - RECENT - HISTORY)
        self.scenario.refresh_from_db()
        self.agent = models.Agent.objects.create(slug="faq", name="FAQ", kind="faq")
        shared = {"agent": self.agent, "default_scenario": self.scenario, "language": "pt", "channel": "webchat"}
        self.inbox_ids = [
            models.Inbox.objects.create(slug=name.lower(), name=name, time_zone=zone, **shared).pk
            for name, zone in [("Recife", "America/Recife"), ("Manaus", "America/Manaus")]
        ]
        base = KnowledgeBase.objects.create(slug="hotel", name="Hotel")
        base.inboxes.set(self.inbox_ids)
        for question, answer in words.ARTICLES.items():
            base.articles.create(question=question, answer=answer)
        Article.objects.update(updated_at=now - RECENT - HISTORY)
        self.staff_ids = [User.objects.create_user(name, is_staff=True).pk for name in ("rita", "rui")]
        self.label_ids = [models.Label.objects.create(name=name).pk for name in _LABELS]

        self.chance = random.Random(0)
        self.time = now
        self.customers: list[Row] = []  # Written last, since a customer who comes back changes the row.
        self.regular = self._new_customer(now - RECENT - HISTORY, external_id=REGULAR)

    def play(self, messages: int, *, since: datetime, span: timedelta, seed: int) -> None:
        self.chance = chance = random.Random(seed)
        visits = max(round(messages / _MESSAGES_A_VISIT), _RARE_VISITS)
        met: list[Row] = []
        for number in range(visits):
            start = since + span * (number + chance.random()) / visits
            if number % (visits // _RARE_VISITS) == 0:
                self._visit(self._new_customer(start, name=words.RARE_NAME), start, aside=f" {words.RARE_WORD}")
            elif number % 1000 == 1:
                self._visit(self.regular, start)
            elif met and chance.random() < 0.3 and (known := chance.choice(met))["state_since"] < start:
                self._visit(known, start)
            else:
                met.append(self._new_customer(start))
                self._visit(met[-1], start)

    def finish(self, now: datetime) -> None:
        for number in range(_WAITING):
            start = now - timedelta(minutes=60 - number)
            customer = self._new_customer(start, external_id=LATEST if number == 0 else "")
            self.time = start
            for _ in range(3):
                self._turn(customer)
            self._turn(customer, reason=self.chance.choice(_REASONS))
        for customer in self.customers:
            self.conversations.add(**customer)

    def _new_customer(self, at: datetime, *, name: str = "", external_id: str = "") -> Row:
        pk = len(self.customers) + 1
        shared = {
            "inbox_id": self.inbox_ids[self.chance.random() < 0.3],
            "external_id": external_id or f"55819{pk:08}",
            "created_at": at,
        }
        contact_id = self.contacts.add(name=name or words.name(self.chance), **shared)
        times = {"state_since": at, "last_message_at": at}
        self.customers.append({"id": pk, "contact_id": contact_id, "episode": 1, "state": "bot", **shared, **times})
        if self.chance.random() < 0.2:
            self.labellings.add(content_object_id=pk, tag_id=self.chance.choice(self.label_ids), created_at=at)
        return self.customers[-1]

    def _visit(self, customer: Row, start: datetime, aside: str = "") -> None:
        self.time = start
        if customer["state"] == "resolved":
            customer["episode"] += 1
            self._move(customer, "bot")
        for _ in range(self.chance.choice([1, 1, 2, 2, 3, 3])):
            answer = self._turn(customer, aside=aside)
        if (luck := self.chance.random()) < 0.22:
            if luck < 0.2:  # Otherwise staff step in on the bot's reply.
                answer = self._turn(customer, reason=self.chance.choice(_REASONS))
            self._pass(self.chance.lognormvariate(5.5, 1))
            staff_id = self.chance.choice(self.staff_ids)
            self._move(customer, "human", by_id=staff_id)
            self._send(customer, "staff", f"Olá! Aqui é da recepção. {answer}", user_id=staff_id)
        self._pass(600)
        self._move(customer, "resolved")

    def _turn(self, customer: Row, *, reason: str = "", aside: str = "") -> str:
        """Returns the right answer."""
        question, answer = words.exchange(self.chance, is_known=reason != "agent_handoff" or self.chance.random() < 0.3)
        turn_id = self.turns.count + 1
        self._pass(self.chance.uniform(5, 90))
        sender = {"sender_id": customer["contact_id"], "external_id": f"m{self.messages.count}"}
        self._store(customer, "customer", question + aside, status="received", turn_id=turn_id, **sender)
        started_at = self._pass(15)
        is_held = reason == "ungrounded" or (not reason and self.chance.random() < 0.06)
        if is_held:
            self._attempt(customer, turn_id, 1, "held", question, "A diária sai por R$ 199.")
        if reason != "customer_asked":
            status = {"": "accepted", "ungrounded": "held", "timeout": "stale"}.get(reason, "handed_off")
            self._attempt(customer, turn_id, 1 + is_held, status, question, answer)
        self.turns.add(
            conversation_id=customer["id"],
            episode=customer["episode"],
            status="escalated" if reason else "answered",
            triage_reason=reason,
            text=question + aside,
            version_id=self.scenario.live_version_id,
            route_reason="default",
            agent_id=self.agent.pk,
            started_at=started_at,
            finished_at=self.time,
        )
        customer["scenario_id"] = self.scenario.pk
        if reason:
            self._move(customer, "triage", reason=reason)
            self._store(customer, "note", "O robô pediu ajuda.", status="received", turn_id=turn_id)
            self._send(customer, "system", "Vou passar você para alguém da nossa equipe.", turn_id=turn_id)
        else:
            self._send(customer, "agent", answer, turn_id=turn_id)
        return answer

    def _attempt(self, customer: Row, turn_id: int, number: int, status: str, question: str, reply: str) -> None:
        chance, started_at = self.chance, self.time
        attempt_id = self.attempts.add(
            turn_id=turn_id,
            number=number,
            status=status,
            prompt={"messages": [{"role": "user", "content": question}]},
            model="small-model",
            input_tokens=chance.randrange(900, 3000),
            output_tokens=chance.randrange(20, 150),
            reply_type="reply",
            reply_text=reply,
            created_at=started_at,
            started_at=started_at,
            deadline=started_at + timedelta(seconds=90),
            finished_at=self._pass(chance.lognormvariate(1, 0.5)),
        )
        if status == "held":
            self.findings.add(
                attempt_id=attempt_id,
                guard=chance.choice(_GUARDS),
                code="unsupported_money",
                effect="retry",
                start=0,
                end=8,
                details={"value": reply[:8]},
                marked_wrong_at=self.time if chance.random() < 0.05 else None,
            )
        elif chance.random() < 0.6:
            has_failed = chance.random() < 0.01
            self.calls.add(
                attempt_id=attempt_id,
                conversation_id=customer["id"],
                tool="faq_lookup",
                arguments={"query": question},
                status="failed" if has_failed else "ok",
                result=None if has_failed else [{"answer": reply}],
                article_ids=[1] if reply in words.ARTICLES.values() or status == "accepted" else [],
                started_at=started_at,
                duration_ms=chance.randrange(2, 40),
            )

    def _send(self, customer: Row, role: str, text: str, **fields: Any) -> None:
        message_id = self._store(customer, role, text, status="sent", **fields)
        times = dict.fromkeys(["queued_at", "next_try_at", "tried_at"], self.time)
        self.deliveries.add(
            conversation_id=customer["id"], message_id=message_id, text=text, status="sent", tries=1, **times
        )

    def _store(self, customer: Row, role: str, text: str, **fields: Any) -> int:
        customer["last_message_at"] = self.time
        return self.messages.add(conversation_id=customer["id"], role=role, text=text, created_at=self.time, **fields)

    def _move(self, customer: Row, state: str, *, reason: str = "", by_id: int | None = None) -> None:
        waiting_since = self.time if state == "triage" else None
        customer.update(state=state, state_since=self.time, triage_reason=reason, waiting_since=waiting_since)
        self.changes.add(conversation_id=customer["id"], state=state, reason=reason, by_id=by_id, at=self.time)

    def _pass(self, seconds: float) -> datetime:
        self.time += timedelta(seconds=seconds)
        return self.time
