# Each target first makes .venv, with annolab installed in it from this checkout.
PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install

.PHONY: demo test lint benchmark

demo: .venv/installed
	$(BIN)/annolab demo

# Many tests start a process, which would compile the package anew where Python saves no bytecode.
test: .venv/installed-dev
	$(BIN)/python -m compileall -q annolab
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) -q -e .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) -q -e ".[dev]"
	touch $@ .venv/installed
