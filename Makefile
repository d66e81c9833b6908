PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder
CATALOGUE := config/locale/pt_BR/LC_MESSAGES/django.po

.PHONY: run install test test-sqlite test-postgres test-peers test-installs bench chaos lint messages

run: install
	$(BIN)/roteiro serve --demo $(ARGS)

install: .venv/.installed

test: test-sqlite test-postgres

# The workers and the tests' own processes then share what is compiled.
test-sqlite test-postgres: export PYTHONDONTWRITEBYTECODE :=

test-sqlite: .venv/.installed-dev
	$(PYTEST)

test-postgres: .venv/.installed-dev
	TEST_DATABASE=postgres $(PYTEST)

test-installs: .venv/.installed-dev
	$(BIN)/pytest -m peers tests/shipping

HERMES ?= .venv-hermes/bin/hermes

test-peers: .venv/.installed-dev $(filter .venv-hermes/%,$(HERMES))
	HERMES=$(HERMES) $(BIN)/pytest -m peers -s tests/peers

bench: install .venv-nemo/.installed
	$(BIN)/python -m benchmarks.check_speed --nemo .venv-nemo/bin/python
	$(BIN)/python -m benchmarks.routing_speed
	$(BIN)/python -m benchmarks.import_speed
	$(BIN)/python -m benchmarks.experiment_errors
	$(BIN)/python -m benchmarks.desk_speed
	$(BIN)/python -m benchmarks.group_speed
	$(BIN)/python -m benchmarks.feature_speed
	$(BIN)/python -m benchmarks.isolation
	$(BIN)/python -m benchmarks.isolation --several
	$(BIN)/python -m benchmarks.load
	$(BIN)/python -m benchmarks.load --postgres

chaos: install
	$(BIN)/python -m benchmarks.chaos $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/roteiro makemigrations --check --dry-run

# Needs GNU gettext. Run it after changing a string, translate what is new in the .po file, and run it again.
messages: install
	$(BIN)/roteiro makemessages --locale=pt_BR --no-location --no-obsolete --ignore='.venv*' --ignore=tests
	@# Sorted, so that moving code changes nothing in it.
	msgcat --sort-output --output-file=$(CATALOGUE) $(CATALOGUE)
	$(BIN)/roteiro compilemessages --ignore='.venv*'

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Roteiro needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv. This takes a minute."
	$(PIP) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@# uv is much the quicker, but reads none of pip's settings, such as a mirror.
	$(PIP) uv==0.13.15
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable '.[dev]' \
	  || $(PIP) --editable '.[dev]'
	@touch .venv/.installed $@

.venv-nemo/.installed:
	$(PYTHON) -m venv .venv-nemo
	.venv-nemo/bin/python -m pip install --quiet --disable-pip-version-check nemoguardrails==0.24.1
	@touch $@

# Hermes pins another version of the MCP library, so it cannot share Roteiro's environment.
.venv-hermes/bin/hermes: integrations/hermes/requirements.txt
	$(PYTHON) -m venv .venv-hermes
	.venv-hermes/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
