# Each target installs what it needs into one virtual environment, which it builds first.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-heavy test-install lint bench simulate
.PRECIOUS: $(VENV)/.has-%

demo: $(VENV)/.has-plot
	$(BIN)/hitmiss score examples/expert.xlsx examples/v1.jsonl
	$(BIN)/hitmiss report examples/expert.xlsx examples/v1.jsonl examples/v2.jsonl -o report.html

test: $(VENV)/.has-test
	$(BIN)/pytest

# Spark, PyTorch, transformers and spaCy. Needs Java, and downloads one model.
test-heavy: $(VENV)/.has-heavy
	$(BIN)/pytest tests/heavy

# Installs the last commit, from a wheel and from its git URL, and runs it outside the checkout.
test-install:
	PYTHON=$(PYTHON) sh tests/install.sh

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(ONLY)

simulate: $(VENV)/.has-plot
	$(BIN)/python -m benchmarks.simulation $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
