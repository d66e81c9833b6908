"""The pure parts of a call: its address, its secrets and the pick of its answer."""

import base64
import posixpath
import unicodedata
from urllib.parse import parse_qsl, unquote

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenarios.http_calls.headers import Scrubber
from scenarios.tools.arguments import argument_problem
from scenarios.tools.http.parameters import Parameter, parameter_problems
from scenarios.tools.http.urls import UnsafeValue, build_url, url_problems
from scenarios.tools.response_fields import fields_in, select_fields
from tests.support.peers import running_peer

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
PIECES = [*"./\\?#&=@:;%+ {}\r\n\0aé．／‥", "..", "%2e", "%2F", "%25", "%252e", "{b}", "//other.example"]
values = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)


@quick
@given(values, values)
def test_no_value_leaves_its_place_in_the_path(a, b):
    try:
        url = httpx2.URL(build_url("https://shop.example/v1/{a}/x/{b}", placed={"a": a, "b": b}, query={}))
    except UnsafeValue:
        return
    path = url.raw_path.decode()
    assert (url.netloc, url.query, url.fragment) == (b"shop.example", b"", "")
    assert [unquote(segment) for segment in path.split("/")] == ["", "v1", a, "x", b]
    for _ in range(3):  # As a chain of careless proxies would read it.
        path = unicodedata.normalize("NFKC", unquote(path))
        assert (posixpath.normpath(path), path.count("/")) == (path, 4)


@quick
@given(values, values)
def test_any_value_arrives_whole_in_the_query(a, b):
    url = httpx2.URL(build_url("https://shop.example?shop=1&a={a}", placed={"a": a}, query={"b": b}))
    assert (url.netloc, url.path) == (b"shop.example", "/")
    assert parse_qsl(url.query.decode(), keep_blank_values=True) == [("shop", "1"), ("a", a), ("b", b)]


@pytest.mark.parametrize("value", ["A-12", "Suíte 2", "v1.2", "ana@example.com", "+5511", "50%", 7])
def test_ordinary_values_may_go_in_the_path(value):
    assert unquote(build_url("http://shop/{a}", placed={"a": value}, query={})) == f"http://shop/{value}"


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("https://{a}.example/", "host must be fixed"),
        ("https://shop.example{a}", "host must be fixed"),
        ("http://0xa9fe0101/{a}", "Link-local"),
        ("https://shop.example/%2{a}", "stray"),
        ("https://shop.example/#{a}", "stray"),
        ("https://shop.example/?{a}=1", "only be a value"),
        ("https://shop.example/{a}/{c}", "{c} needs a parameter"),
        ("https://shop.example/", "Write {a}"),
        ("https://shop.example/{a}?b=1", "already sets “b”"),
    ],
)
def test_an_address_that_cannot_work_says_why(url, problem):
    (found,) = url_problems(url, [Parameter("a", location="url"), Parameter("b")])
    assert problem in found


@pytest.mark.parametrize(
    ("parameter", "problem"),
    [
        (Parameter("a"), "twice"),
        (Parameter("data de saída"), "cannot be a name"),
        (Parameter("b", location="body"), "no body"),
        (Parameter("b", location="header"), "Choose a type and a place"),
        (Parameter("b", location="url", required=False), "must be required"),
        (Parameter("b", type="number", choices=["1"]), "Only text"),
    ],
)
def test_a_parameter_that_cannot_work_says_why(parameter, problem):
    (found,) = parameter_problems([Parameter("a"), parameter], method="GET")
    assert problem in found


def test_secrets_are_taken_out_however_they_are_quoted():
    scrub = Scrubber(["Bearer ab/cd+ef", f"Basic {base64.b64encode(b'me:hunter22').decode()}", "7654321", "2"])
    quoted = {"ab/cd+ef": ["ab%2Fcd%2Bef", "ab\\/cd+ef", "is hunter22?", 7654321], "price": 2.5, "none": None}
    assert scrub(quoted) == {"…": ["…", "…", "is …?", "…"], "price": 2.5, "none": None}


def test_picking_goes_through_lists_and_keeps_each_item_whole():
    result = {"rooms": [{"name": "A", "rate": {"night": 9, "cost": 4}}, {"name": "B", "rate": None}], "a.b": 1, "c": 2}
    assert list(fields_in(result)) == ["rooms.name", "rooms.rate.night", "rooms.rate.cost", "rooms.rate", "a.b", "c"]
    assert select_fields(result, ["rooms.name", "rooms.rate.night", "a.b", "gone"]) == {
        "rooms": [{"name": "A", "rate": {"night": 9}}, {"name": "B", "rate": None}],
        "a.b": 1,
    }
    assert select_fields(result, []) == result


def test_a_schema_cannot_make_roteiro_fetch_an_address():
    with running_peer() as peer:
        assert "cannot be read" in argument_problem({"$ref": peer.url}, {})
    assert not peer.requests
