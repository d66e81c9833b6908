import json
import sys
from collections import Counter
from dataclasses import asdict
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from config.operations.doctor import run_checks
from plumbing.diagnostics.checks import Level


class Command(BaseCommand):
    help = "Say what is wrong with this installation and how to fix it. Exits with 1 if anything has failed."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--connections", action="store_true", help="Also call providers, agents, channels and the mail server."
        )
        parser.add_argument("--strict", action="store_true", help="Exit with 1 for a warning too.")
        parser.add_argument("--json", action="store_true", dest="as_json", help="Print the findings as JSON.")

    def handle(self, *args: Any, connections: bool, strict: bool, as_json: bool, **options: Any) -> None:
        styles = {Level.OK: self.style.SUCCESS, Level.WARNING: self.style.WARNING, Level.FAILED: self.style.ERROR}
        findings = []
        for subject, check in run_checks(connections=connections):
            findings.append({"subject": subject, **asdict(check)})
            if not as_json:
                detail = f" ({check.detail})" if check.detail else ""
                self.stdout.write(f"{styles[check.level](check.level.ljust(8))}{subject:<12}{check.text}{detail}")
        counts = Counter(finding["level"] for finding in findings)
        summary = f"\nFailed: {counts[Level.FAILED]}. Warnings: {counts[Level.WARNING]}."
        self.stdout.write(json.dumps(findings, indent=2, default=str) if as_json else summary)
        if counts[Level.FAILED] or (strict and counts[Level.WARNING]):
            sys.exit(1)
