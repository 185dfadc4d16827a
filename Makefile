PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# A file's tests share a page or a kernel, so each file stays with one worker.
WORKERS := --numprocesses 2 --dist loadfile
PYTEST := $(BIN)/python -m pytest $(WORKERS)

COLAB := .venv/colab
COLAB_PYTHON ?= 3.13
# Colab's old libraries warn of one another.
COLAB_PYTEST := $(COLAB)/bin/python -m pytest -W ignore::DeprecationWarning

.PHONY: lab test test-slow test-colab lint platforms

# Options go in ARGS: make lab ARGS="--no-browser --port 8899"
lab: $(INSTALLED)
	$(BIN)/cnn-explorable lab notebooks $(ARGS)

test: $(INSTALLED)
	$(PYTEST) -m "not slow" --nbval --nbval-current-env \
		--nbval-sanitize-with tests/unstable_output.cfg tests notebooks

test-slow: $(INSTALLED)
	$(PYTEST) -m slow tests

# Installs as a chapter's first cell does. The line with --no-index fails if that replaced a pin.
test-colab: $(INSTALLED)
	$(BIN)/uv venv --quiet --clear --python $(COLAB_PYTHON) $(COLAB)
	$(BIN)/uv pip install --quiet --python $(COLAB) pip -r tests/colab-pins.txt
	$(COLAB)/bin/python -m pip install --quiet --editable ".[test]"
	$(COLAB)/bin/python -m pip install --quiet --no-index --no-deps -r tests/colab-pins.txt
	$(COLAB_PYTEST) $(WORKERS) -m "not slow" --nbval-lax --nbval-current-env \
		--ignore tests/browser --ignore tests/hosting --ignore tests/test_wheel.py \
		--ignore tests/networks/importing/test_from_torch.py \
		tests notebooks/00_start_here.ipynb notebooks/07_the_digit_network.ipynb
	$(COLAB_PYTEST) tests/browser/test_in_notebook.py

platforms: $(INSTALLED)
	$(BIN)/python scripts/check_platforms.py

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
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' || { \
		echo "cnn-explorable needs Python 3.11 to 3.14, and $(PYTHON) is another or missing."; \
		echo "Install one and name it, for example: make $(MAKECMDGOALS) PYTHON=python3.12"; \
		exit 1; } >&2
	$(PYTHON) -m venv .venv
