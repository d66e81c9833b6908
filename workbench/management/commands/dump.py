import io
import sys
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import BaseCommand, CommandError

from workbench.configuration.dump import dump_configuration


class Command(BaseCommand):
    help = "Print the configuration as YAML, without secrets."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            text = dump_configuration()
        except ImproperlyConfigured as error:
            raise CommandError(str(error)) from None
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # Windows would write a redirected dump in its own code page.
        self.stdout.write(text, ending="")
