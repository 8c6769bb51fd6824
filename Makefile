PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint lock schemas benchmarks

install: .venv/.installed

.venv/.installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Tagboard needs Python 3.14 or later, and this is %d.%d: name a newer one, as in `make install PYTHON=python3.15`." % sys.version_info[:2])'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/tagboard demo

test: install
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: install
	$(BIN)/uv pip compile pyproject.toml --extra dev --upgrade --universal --python-version 3.14 --quiet \
		--no-annotate --custom-compile-command 'make lock' --output-file requirements.lock

schemas: install
	$(BIN)/python -m tagboard.schema.json_schemas schemas

benchmarks: install
	$(BIN)/python benchmarks/run.py
