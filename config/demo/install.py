"""Adds the demo on its first start. Later starts only keep its agent in step with the environment."""

from collections.abc import Iterable

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone

from config.demo.agent import FAQ_AGENT, choose_agent
from config.demo.content import AGENTS_FILE, Hotel, read_hotels
from config.demo.experiment import simulate_experiment
from config.demo.files import add_map, import_handbook, read_handbook, store_map
from config.demo.ownership import DemoEntry
from config.demo.samples import play_samples
from conversations.models import Agent, Inbox
from plumbing.database import write_transaction
from plumbing.documents.blocks import Document
from plumbing.models import StoredFile
from scenarios.llm.providers import default_provider
from workbench.configuration.load import load_configuration
from workbench.configuration.problems import ConfigurationError
from workbench.configuration.sections import Agents, Inboxes


def install_demo(*, with_past_days: bool = True) -> list[str]:
    """Returns the lines to print. The past days fill the home page's charts, and take most of the time."""
    hotels = read_hotels()
    try:
        sketch = None if DemoEntry(Agents(), FAQ_AGENT).was_created else store_map(now=timezone.now())
        handbooks = [read_handbook(hotel.handbook) for hotel in hotels] if sketch else []
        with write_transaction():
            if sketch and not DemoEntry(Agents(), FAQ_AGENT).was_created:  # Another process may have added it since.
                _add(hotels, sketch, handbooks, with_past_days)
            agent, advice = choose_agent()
            chats = [line for hotel in hotels for line in _switch_agent(hotel, agent)]
    except ConfigurationError as error:
        return ["The demo was not added:", *_indented(error.problems)]
    except ValidationError as error:
        return ["The demo was not added:", *_indented(error.messages)]
    return ["Demo: an invented hotel, with sample conversations in the admin.", *_indented([*chats, *advice])]


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _add(hotels: list[Hotel], sketch: StoredFile, handbooks: list[Document], with_past_days: bool) -> None:
    outcomes = [
        outcome
        for file in [AGENTS_FILE, *(hotel.file for hotel in hotels)]
        for outcome in load_configuration(file.read_bytes(), now=timezone.now(), force=True)
    ]
    if taken := [f'{outcome.section} "{outcome.slug}"' for outcome in outcomes if outcome.action != "created"]:
        # Raising rolls the loads back, so the entries that were there are as they were.
        raise ConfigurationError(*(f"{entry} exists already, and is not the demo's." for entry in taken))
    DemoEntry(Agents(), FAQ_AGENT).claim()
    for hotel, handbook in zip(hotels, handbooks, strict=True):
        DemoEntry(Inboxes(), hotel.inbox_slug).claim()
        add_map(hotel, sketch)
        import_handbook(hotel, handbook, now=timezone.now())
        play_samples(hotel, with_past_days=with_past_days)
        simulate_experiment(hotel, now=timezone.now())


def _switch_agent(hotel: Hotel, agent: Agent | None) -> list[str]:
    entry = DemoEntry(Inboxes(), hotel.inbox_slug)
    is_demos_choice = agent is not None and entry.update_unless_edited(agent=agent)
    if (inbox := entry.find()) is None:
        return [f"Chat in {hotel.language_name}: staff have removed or renamed its inbox."]
    has_no_model = inbox.agent.kind == "faq"
    welcome_text = f"{hotel.welcome_text}\n\n{hotel.no_model_notice}" if has_no_model else hotel.welcome_text
    entry.update_unless_edited(welcome_text=welcome_text)
    return [
        f"Chat in {hotel.language_name}: {settings.PUBLIC_URL}/chat/{inbox.slug}",
        f"  {_who_answers(inbox)}" + ("" if is_demos_choice else " Staff chose this, so it stays."),
    ]


def _who_answers(inbox: Inbox) -> str:
    agent = inbox.agent
    if agent.kind == "faq":
        return "No model is in use: the faq agent quotes the hotel's articles, and passes the rest to a person."
    if agent.kind == "llm" and (provider := agent.provider or default_provider()):
        return f"The llm agent answers, with the model {provider.model}."
    return f'The {agent.kind} agent "{agent.slug}" answers.'
