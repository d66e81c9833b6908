import json
from dataclasses import asdict
from typing import Any

from plumbing.json_input import BadJSON, read_json
from scenarios.models import CustomTool, McpServer
from scenarios.tools.http.parameters import Location, Type
from workbench.configuration.keys import (
    SECRET_HEADERS,
    Key,
    Values,
    choice_parser,
    parse_boolean,
    parse_list,
    parse_mapping,
    parse_text,
    parse_texts,
)
from workbench.configuration.problems import BadValue, Place
from workbench.configuration.sections.base import Section

_PARAMETER_KEYS = {
    "name": Key(parse_text, is_required=True),
    "type": Key(choice_parser(Type.values), Type.TEXT.value),
    "description": Key(parse_text, ""),
    "required": Key(parse_boolean, True),
    "location": Key(choice_parser(Location.values), Location.QUERY.value),
    "choices": Key(parse_texts, []),
}


class McpServers(Section[McpServer]):
    name = "mcp_servers"
    model = McpServer


def _parse_parameters(raw: Any, place: Place) -> list[Values]:
    items = [
        parse_mapping(item, _PARAMETER_KEYS, place.item(index)) for index, item in enumerate(parse_list(raw, place))
    ]
    return [item for item in items if item.keys() == _PARAMETER_KEYS.keys()]  # The others have been reported.


def _parse_schema(raw: Any, place: Place) -> str:
    """JSON in a text, since the file's own reader takes every number for a text."""
    try:
        schema = read_json(parse_text(raw, place))
    except BadJSON as error:
        raise BadValue(str(error)) from None
    if not isinstance(schema, dict):
        raise BadValue("Expected a JSON object.")
    return json.dumps(schema, ensure_ascii=False, sort_keys=True)


class Tools(Section[CustomTool]):
    name = "tools"
    model = CustomTool
    own_field_keys = {
        "parameters": Key(_parse_parameters, [], item_keys=_PARAMETER_KEYS),
        "secret_headers": SECRET_HEADERS,
    }
    extra_keys = {"input_schema": Key(_parse_schema, "{}")}

    def read(self, row: CustomTool) -> Values:
        return super().read(row) | {
            "parameters": [asdict(parameter) for parameter in row.http_parameters],
            "input_schema": json.dumps(row.input_schema, ensure_ascii=False, sort_keys=True),
        }

    def validate(self, row: CustomTool, values: Values, place: Place) -> Values:
        row.input_schema = json.loads(values.get("input_schema", "{}"))
        return super().validate(row, values, place)
