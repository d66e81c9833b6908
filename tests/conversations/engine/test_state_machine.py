"""The promises hold whatever customers, staff, the agent, the channel and the clock do, in any order."""

from itertools import count

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from conversations.models import Attempt, Message, Turn
from plumbing.models import Job
from tests.support.peers import Answer

INVENTED = "Custa R$ 987."


def test_the_promises_hold_in_any_order_of_events(hotel):
    hotel.configure(debounce_seconds=5, max_wait_seconds=12)
    serial = count()

    class Promises(RuleBasedStateMachine):
        @initialize()
        def first_message(self):
            Job.objects.all().delete()
            hotel.channel.otherwise = Answer()
            self.chat = hotel.chat()
            self.chat.say("oi")
            hotel.wait(6)

        @rule(text=st.sampled_from(["oi", "quero reservar", "quero falar com um atendente"]))
        def customer_writes(self, text):
            self.chat.post(text)

        @rule()
        def staff_write(self):
            self.chat.post(f"aqui é a recepção {next(serial)}", role="staff", sender={"id": "staff"})

        @rule(action=st.sampled_from(["release", "resolve"]))
        def staff_press(self, action):
            self.chat.act(action)

        @rule()
        def business_reports(self):
            self.chat.act("events", text="quarto pronto")

        @precondition(lambda self: self.chat.dispatches)
        @rule(
            which=st.sampled_from([-1, -1, 0]),
            answer=st.sampled_from(
                [("reply", "Certo."), ("reply", INVENTED), ("handoff", INVENTED), ("error", ""), ("silent", "")]
            ),
        )
        def agent_answers(self, which, answer):
            self.chat.answer(answer[1], type=answer[0], turn=self.chat.dispatches[which])

        @rule(status=st.sampled_from([202, 400, 503]))
        def channel_changes_its_mood(self, status):
            hotel.channel.otherwise = Answer(status)

        @rule(seconds=st.sampled_from([0, 3, 6, 45]))
        def time_passes(self, seconds):
            had_staff, before = self.chat.row.state == "human", len(self.chat.deliveries())
            hotel.wait(seconds)
            assert not had_staff or len(self.chat.deliveries()) == before, "the bot spoke over staff"

        @invariant()
        def a_turn_is_open_only_with_the_bot_and_has_one_open_attempt(self):
            conversation = self.chat.row
            open_turns = conversation.turns.filter(status=Turn.Status.OPEN).count()
            assert open_turns <= (conversation.state == "bot")
            assert (
                Attempt.objects.filter(turn__conversation=conversation, status__in=Attempt.OPEN).count() == open_turns
            )

        @invariant()
        def the_label_follows_triage(self):
            conversation = self.chat.row
            assert conversation.state == "human" or conversation.labels.exists() == (conversation.state == "triage")

        def teardown(self):
            if not hasattr(self, "chat"):
                return
            hotel.channel.otherwise = Answer()
            hotel.wait(900)
            conversation, deliveries = self.chat.row, self.chat.deliveries()
            assert INVENTED not in [event["text"] for event in deliveries]
            sent = conversation.deliveries.filter(status="sent", kind="message").values_list("uid", flat=True)
            assert [event["id"] for event in deliveries] == list(map(str, sent)), "out of order, or twice"
            assert not conversation.turns.filter(status=Turn.Status.OPEN).exists()
            assert not conversation.deliveries.filter(status="queued").exists()
            waiting = conversation.messages.filter(status=Message.Status.WAITING)
            assert conversation.is_with_staff or not waiting.exists(), "left in silence"
            if waiting.filter(role=Message.Role.CUSTOMER).exists():
                assert conversation.waiting_since, "waiting, but not in the queue"

    run_state_machine_as_test(
        Promises, settings=settings(max_examples=15, stateful_step_count=20, suppress_health_check=list(HealthCheck))
    )
