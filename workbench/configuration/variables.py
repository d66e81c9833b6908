"""`${VAR}` in URLs and secrets."""

import os
import re

from workbench.configuration.problems import BadValue

_VARIABLE = re.compile(r"\$\$\{|\$\{(?:([A-Za-z_][A-Za-z0-9_]*)\})?")


def expand(template: str) -> str:
    missing = []

    def replace(match: re.Match[str]) -> str:
        if match[0] == "$${":
            return "${"
        if not match[1]:
            raise BadValue("Write a variable as ${NAME}, or $${ for the characters ${ themselves.")
        value = os.environ.get(match[1], "").strip()  # A value read from a file often ends in a line break.
        if not value:
            missing.append(f"The environment variable {match[1]} is not set, or is empty.")
        return value

    expanded = _VARIABLE.sub(replace, template)
    if missing:
        raise BadValue(" ".join(dict.fromkeys(missing)))
    return expanded


def escape(text: str) -> str:
    return text.replace("${", "$${")
