"""`roteiro evaluate routing` with an embedding model."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from tests.support.peers import Answer, running_peer

CASES = {
    "language": "pt",
    "scenarios": [
        {"name": "bolos", "examples": ["Quero um bolo", "Fazem bolo de festa?"]},
        {"name": "pães", "examples": ["Tem pão fresco?", "Quero pão integral"]},
    ],
    "cases": [{"text": "do you bake birthday cakes?"}, {"text": ""}],
}


@pytest.fixture
def model():
    with running_peer() as peer:
        yield peer


@pytest.fixture
def evaluate(tmp_path):
    def run(*options, what="routing"):
        (path := tmp_path / "cases.json").write_text(json.dumps(CASES))
        call_command("evaluate", what, str(path), "--json", *options, stdout=(printed := io.StringIO()))
        return [json.loads(line)["scenario"] for line in printed.getvalue().splitlines()]

    return run


def embeddings(request):
    vectors = [[1, 0] if "bolo" in text or "cake" in text else [0, 1] for text in request.json["input"]]
    return Answer(200, {"data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]})


def test_it_routes_by_meaning_with_the_key_from_the_environment(evaluate, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    model.otherwise = embeddings
    assert evaluate() == [None, None]
    assert evaluate("--model-url", model.url, "--embedding-model", "small") == ["bolos", None]
    sent = {(request.json["model"], request.headers["authorization"]) for request in model.requests}
    assert sent == {("small", "Bearer sk-made-up")}


def test_a_failed_call_is_an_error(evaluate, model):
    model.otherwise = Answer(401)
    with pytest.raises(CommandError, match=r"The embedding model failed: .*401"):
        evaluate("--model-url", model.url, "--embedding-model", "small")


def test_the_options_go_together_and_only_with_routing(evaluate, model):
    for options in (["--model-url", model.url], ["--embedding-model", "small"]):
        with pytest.raises(CommandError, match="both"):
            evaluate(*options)
    with pytest.raises(CommandError, match="only for routing"):
        evaluate("--model-url", model.url, "--embedding-model", "small", what="requests")
    with pytest.raises(CommandError, match="--model-url: "):
        evaluate("--model-url", "not a URL", "--embedding-model", "small")
    assert model.requests == []
