PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder

.PHONY: run test quick lint gpu-check

run: .venv/installed
	$(BIN)/python app.py

test: .venv/installed
	$(PYTEST) $(ARGS)

quick: .venv/installed
	$(PYTEST) -q -m "not slow" $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -c "import gradio"  # its first import writes the stubs that mypy reads
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# It installs nothing, so that it works with no network.
gpu-check:
	$(or $(wildcard $(BIN)/python),$(PYTHON)) -m benchmarks.gpu_check $(ARGS)

.venv/installed: pyproject.toml
	$(PYTHON) -c "import sys; sys.exit('FinSwap needs Python 3.11 or later.' * (sys.version_info < (3, 11)) or 0)"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
