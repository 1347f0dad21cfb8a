PYTHON ?= python3
BIN := .venv/bin
QUICK := -n auto --dist loadfile -m "not browser and not install and not calibration"

.PHONY: run test test-browser test-calibration test-lowest lint bench requirements

run: .venv/installed
	$(BIN)/tdscore $(ARGS)

test: .venv/installed-dev
	$(BIN)/python -m pytest $(QUICK) $(ARGS)

test-browser: .venv/installed-dev
	$(BIN)/python -m pytest -m "browser or install" $(ARGS)

test-calibration: .venv/installed-dev
	$(BIN)/python -m pytest -n auto -m calibration $(ARGS)

# The quick tests again, with the oldest version of each dependency that pyproject.toml allows.
test-lowest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --python .venv/lowest --resolution lowest-direct -e . -r pyproject.toml
	$(BIN)/uv pip install --python .venv/lowest -e ".[dev]"
	.venv/lowest/bin/python -m pytest $(QUICK) $(ARGS)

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
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit( \
		"tdscore needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.13")'
	@echo "Installing tdscore and its libraries in .venv. The first time takes a few minutes."
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install -r requirements.txt -e ".[dev]"
	touch $@
