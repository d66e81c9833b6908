"""Reads a latitude and a longitude from what staff copy out of a map."""

import re
from urllib.parse import unquote_plus

_NUMBER = r"(-?[0-9]{1,3}\.[0-9]+)"
_NUMBER_WITH_COMMA = r"(-?[0-9]{1,3}[.,][0-9]+)"  # A phone that is set to Portuguese writes a decimal comma.
_FORMS = (
    re.compile(rf"^\(?{_NUMBER_WITH_COMMA}[,; ]+{_NUMBER_WITH_COMMA}\)?$"),
    re.compile(rf"!3d{_NUMBER}!4d{_NUMBER}"),  # The pin of a Google Maps link. Its "@" is only the view's centre.
    re.compile(rf"(?:[?&](?:q|query|ll|coordinate|destination)=|^geo:|/place/){_NUMBER}, ?{_NUMBER}"),
    re.compile(rf"mlat={_NUMBER}&mlon={_NUMBER}"),
)


def parse_coordinates(text: str) -> tuple[float, float] | None:
    text = unquote_plus(text).replace("\N{MINUS SIGN}", "-").strip()
    if not (found := next(filter(None, (form.search(text) for form in _FORMS)), None)):
        return None
    latitude, longitude = (float(number.replace(",", ".")) for number in found.groups())
    return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 else None
