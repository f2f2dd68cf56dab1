# Everything goes into .venv, at the versions in requirements.lock.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check \
	--constraint requirements.lock --editable
POSTINGS := datasets/job-postings

.PHONY: demo test lint benchmarks lock

demo: .venv/.core
	@mkdir -p build
	$(BIN)/rapier train $(POSTINGS)/train.jsonl -o build/jobs.rules
	@printf '\nThe first rules for two slots, from build/jobs.rules:\n\n'
	@grep -A 6 -E '^slot (city|salary)' build/jobs.rules | cut -c 1-120
	@printf '\nTemplates filled for the postings in $(POSTINGS)/new:\n'
	@$(BIN)/rapier extract build/jobs.rules $(POSTINGS)/new -o build/jobs.jsonl
	@$(BIN)/python -c "$$SHOW" < build/jobs.jsonl
	@printf '\nTo see why: $(BIN)/rapier explain build/jobs.rules $(POSTINGS)/new\n'

define SHOW
import json, sys
for result in map(json.loads, sys.stdin.buffer):
    print("\n" + result["id"])
    for slot, values in result["fields"].items():
        print(f"  {slot:12}", "; ".join(" ".join(value.split()) for value in values))
endef
export SHOW

test: .venv/.dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist worksteal $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

benchmarks: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

# Needs uv. Keeps the versions that are locked already, unless ARGS=--upgrade.
lock:
	uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/.dev: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch $@ .venv/.core
