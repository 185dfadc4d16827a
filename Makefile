PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# A file's tests share a page or a kernel, so each file stays with one worker.
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

.PHONY: lab test test-slow lint

# Options go in ARGS: make lab ARGS="--no-browser --port 8899"
lab: $(INSTALLED)
	$(BIN)/cnn-explorable lab notebooks $(ARGS)

test: $(INSTALLED)
	$(PYTEST) -m "not slow" --nbval --nbval-current-env \
		--nbval-sanitize-with tests/unstable_output.cfg tests notebooks

test-slow: $(INSTALLED)
	$(PYTEST) -m slow tests

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

$(INSTALLED): pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@

# The target is pip, not python: where venv fails halfway, it leaves a python but no pip.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "cnn-explorable needs Python 3.11 or later, and $(PYTHON) is older or missing."; \
		echo "Install one and name it, for example: make $(MAKECMDGOALS) PYTHON=python3.12"; \
		exit 1; } >&2
	$(PYTHON) -m venv .venv
