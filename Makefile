PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-browser lint bench requirements

run: .venv/installed
	$(BIN)/tdscore $(ARGS)

test: .venv/installed-dev
	$(BIN)/python -m pytest -n auto --dist loadfile -m "not browser and not install" $(ARGS)

test-browser: .venv/installed-dev
	$(BIN)/python -m pytest -m "browser or install" $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# Pins one set of versions that installs on every platform and supported Python.
requirements: .venv/installed-dev
	$(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" --quiet -o requirements.txt

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet -r requirements.txt -e ".[dev]"
	touch $@
