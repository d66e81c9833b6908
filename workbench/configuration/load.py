"""Applies a file: all of it, or none.

Entries are saved as they are checked, so that later ones can refer to them, inside one transaction that any problem
rolls back. A dry run is the same work with the same rollback.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from django.core.exceptions import ValidationError
from django.db import models, transaction

from plumbing.database import write_transaction
from plumbing.signatures import new_secret
from plumbing.url_secrets import MASK, is_masked_form, mask_url
from scenarios.under_test import UnderTest
from workbench.configuration import FORMAT
from workbench.configuration.fingerprints import Fingerprint
from workbench.configuration.groups import ungroup
from workbench.configuration.keys import Key, Values, parse_boolean, parse_list, parse_mapping, parse_whole_number
from workbench.configuration.parser import ParsedMapping, is_null, parse_document
from workbench.configuration.problems import BadValue, ConfigurationError, Place, did_you_mean
from workbench.configuration.sections import SECTIONS, Section
from workbench.configuration.sections.experiments import HOW_TO_END, Experiments
from workbench.configuration.sections.inboxes import Inboxes, give_needed_tools, tool_needs
from workbench.configuration.sections.scenarios import Scenarios, check_variables


class EditedByStaff(ConfigurationError):
    """The file is valid, but loading it would replace staff's work."""


@dataclass
class EntryResult:
    section: str
    slug: str
    action: Literal["created", "changed", "unchanged"]
    details: list[str] = field(default_factory=list)
    random_secrets: list[str] = field(default_factory=list)
    masked_urls: list[str] = field(default_factory=list)


def load_configuration(
    content: bytes, *, now: datetime, force: bool = False, dry_run: bool = False
) -> list[EntryResult]:
    file = Place()
    document = _read_sections(content, file)
    load = _Load(now)
    with write_transaction(may_be_slow=True):
        needs_before = tool_needs()
        load.end_experiments(document.get(Experiments.name, []), file.at(Experiments.name))
        for section in SECTIONS:
            load.apply_section(section, document.get(section.name, []), file.at(section.name))
        if not file.problems:  # Or an inbox that was refused would seem to have no variables.
            check_variables(load.places[Scenarios.name])
        if file.problems:
            raise ConfigurationError(*file.problems)
        give_needed_tools(needs_before, document.get(Inboxes.name, []))
        if load.conflicts and not force:
            raise EditedByStaff(*load.conflicts)
        if dry_run:
            transaction.set_rollback(True)
    return load.results


def _read_sections(content: bytes, file: Place) -> Values:
    document = parse_document(content)
    if not isinstance(document, ParsedMapping):
        raise ConfigurationError(f"This is not a configuration file, which starts with `format: {FORMAT}`.")
    if is_null(document.get("format")):
        file.at("format").report(f"This key is required. Start the file with `format: {FORMAT}`.")
    keys = {"format": Key(_parse_format)} | {section.name: Key(parse_list, []) for section in SECTIONS}
    return parse_mapping(document, keys, file)


def _parse_format(raw: Any, place: Place) -> int:
    try:
        number = parse_whole_number(raw, place)
    except BadValue:
        number = 0
    if number > FORMAT:
        # Nothing else is reported: the rest of the file would be judged by the wrong rules.
        raise ConfigurationError(f"format: This file has format {number}, newer than {FORMAT}. Upgrade Roteiro.")
    if number < 1:
        raise BadValue(f"Expected {FORMAT}.")
    return number


class _Load:
    def __init__(self, now: datetime) -> None:
        self.results: list[EntryResult] = []
        self.conflicts: list[str] = []
        self.places: dict[str, dict[str, Place]] = defaultdict(dict)  # By section and slug.
        self._now = now
        self._slugs_in_file: dict[type[models.Model], dict[str, int]] = defaultdict(dict)

    def end_experiments(self, entries: list[Any], section_place: Place) -> None:
        """End those marked `ended`. It runs first, so that the same file can change what they were testing."""
        for index, raw in enumerate(entries):
            if (slug := _stated_slug(raw)) and _says_ended(raw):
                was_open, undone = Experiments().end(slug, now=self._now)
                if undone:
                    self.conflicts.append(": ".join([*section_place.item(index, slug).path, undone]))
                self.results.append(
                    EntryResult(Experiments.name, slug, "changed" if was_open else "unchanged", ["ended"])
                )

    def apply_section(self, section: Section[Any], entries: list[Any], section_place: Place) -> None:
        seen = self._slugs_in_file[section.model]
        results = {}
        for index, raw in enumerate(entries):
            slug = _stated_slug(raw)
            place = section_place.item(index, slug)
            problems_before = len(place.problems)
            if slug and seen.setdefault(slug, index) != index:
                place.at("slug").report(f"{section.name}[{seen[slug]}] has the same slug.")
            if isinstance(section, Experiments) and slug and _says_ended(raw):
                continue
            raw, place = ungroup(raw, section.groups, section.keys, place)
            values = parse_mapping(raw, section.keys, place)
            if values and (result := self._apply_entry(section, raw, values, place, problems_before)):
                results[result.slug] = result
                self.places[section.name][result.slug] = place
        if results:
            self._apply_order(section, results)
        self.results += results.values()

    def _apply_order(self, section: Section[Any], results: dict[str, EntryResult]) -> None:
        if risk := section.order_at_risk(list(results)):
            self.conflicts.append(f"{section.name}: {risk}")
        for slug, detail in section.apply_order(list(results)).items():
            results[slug].details.append(detail)
            if results[slug].action == "unchanged":
                results[slug].action = "changed"

    def _apply_entry(
        self, section: Section[Any], raw: ParsedMapping, values: Values, place: Place, problems_before: int
    ) -> EntryResult | None:
        if values.get("slug") == "":
            place.at("slug").report("This key is required.")
            del values["slug"]
        slug = values.get("slug", "")
        if not values.get("name"):
            values["name"] = slug[:64] or section.name
        self._drop_dangling_references(section, values, place)

        rows = section.rows().select_for_update(no_key=True, of=["self"]).filter(slug=slug)
        stored = rows.first()
        current = section.read(stored) if stored else {}
        kept, random_secrets = _fill_secrets(section, raw, values, current)
        kept += _keep_unstated(section, raw, values, current)
        kept += _keep_masked_urls(section, values, current, place)
        row = rows.first() or section.model()  # A second copy, since validating changes it.
        values = section.validate(row, values, place)
        if len(place.problems) > problems_before or values.keys() != section.keys.keys():
            return None

        fingerprint = Fingerprint(section, slug)
        if stored:
            changed = [
                name
                for name in section.keys
                if section.comparable(name, values[name]) != section.comparable(name, current[name])
            ]
            risks = [_edits_at_risk(fingerprint, current, changed), section.work_at_risk(stored, values, changed)]
            if any(risks):
                self.conflicts.append(": ".join([*place.path, " ".join(filter(None, risks))]))
            details = [
                f"{name} from {current[name]} to {values[name]}"
                if section.keys[name].is_kept and not section.keys[name].item_keys
                else name
                for name in changed
            ]
            result = EntryResult(section.name, slug, "changed" if changed else "unchanged", details, random_secrets)
        else:
            changed = list(section.keys)
            result = EntryResult(section.name, slug, "created", [], random_secrets)
        try:
            if changed:
                section.save(row, values, changed, now=self._now)
        except ValidationError as error:
            place.report(" ".join([*error.messages, HOW_TO_END] if isinstance(error, UnderTest) else error.messages))
            return None
        fingerprint.remember(
            {name: value for name, value in values.items() if name not in kept},
            templates={
                name: mask_url(str(raw[name]), whole_path=key.is_credential)
                for name, key in section.keys.items()
                if key.is_url and name not in kept and values[name] not in (key.default, raw.get(name))
            },
        )
        result.masked_urls = [name for name, key in section.keys.items() if key.is_url and MASK in values[name]]
        return result

    def _drop_dangling_references(self, section: Section[Any], values: Values, place: Place) -> None:
        for name, key in section.keys.items():
            if not key.refers_to or values.get(name) is None:
                continue
            stored = set(key.refers_to._default_manager.values_list("slug", flat=True))
            in_file = self._slugs_in_file[key.refers_to]
            for slug in values[name] if isinstance(values[name], list) else [values[name]]:
                if slug in stored:
                    continue
                values.pop(name, None)
                if slug not in in_file:  # Or else that entry's own problem has been reported.
                    hint = did_you_mean(slug, [*stored, *in_file])
                    place.at(name).report(f'There is no {key.refers_to._meta.verbose_name} "{slug}".{hint}')


def _stated_slug(raw: Any) -> str:
    slug = raw.get("slug") if isinstance(raw, ParsedMapping) else None
    return str(slug) if isinstance(slug, str) and slug.isprintable() else ""


def _says_ended(raw: ParsedMapping) -> bool:
    try:
        return parse_boolean(raw.get("ended"), Place())
    except BadValue:  # Reported with the rest of the entry.
        return False


def _fill_secrets(
    section: Section[Any], raw: ParsedMapping, values: Values, current: Values
) -> tuple[list[str], list[str]]:
    """Fills in the secrets that the file leaves out. Returns the keys that keep theirs, and those that are random."""
    kept, made_up = [], []
    for name, key in section.keys.items():
        if not key.is_secret or not is_null(raw.get(name)):
            continue
        if current.get(name):
            values[name] = current[name]
            kept.append(name)
        elif name in section.needed_fields(values):
            values[name] = new_secret()
            made_up.append(name)
    return kept, made_up


def _keep_unstated(section: Section[Any], raw: ParsedMapping, values: Values, current: Values) -> list[str]:
    kept = [name for name in current if section.keys[name].is_kept and is_null(raw.get(name))]
    values.update({name: current[name] for name in kept})
    return kept


def _keep_masked_urls(section: Section[Any], values: Values, current: Values, place: Place) -> list[str]:
    """A URL as `dump` wrote it stands for the stored one. Returns the keys that keep theirs."""
    kept = []
    for name, stored in current.items():
        if not (section.keys[name].is_url and stored and MASK in values.get(name, "")):
            continue
        if is_masked_form(values[name], stored):
            values[name] = stored
            kept.append(name)
        elif MASK not in stored:
            place.at(name).report(
                f"This is not the stored address, so write what {MASK} stands for, or a ${{VARIABLE}}."
            )
    return kept


def _edits_at_risk(fingerprint: Fingerprint, current: Values, changed: list[str]) -> str:
    edited = ", ".join(name for name in changed if not fingerprint.matches(name, current[name]))
    if not edited:
        return ""
    if fingerprint.was_loaded:
        return f"Staff have edited {edited} since the last load."
    return f"Staff created this, and the file differs in {edited}."
