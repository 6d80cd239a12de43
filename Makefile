BIN := .venv/bin
VENV := .venv/pyvenv.cfg
PRODUCT := .venv/product-installed
DEV := .venv/dev-installed
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: demo test lint check-wheel check-migration install FORCE

demo: $(PRODUCT)
	$(BIN)/python -m benchmarks.corpus full-size/resnet18_224 | $(BIN)/eqsat run - --random-inputs --benchmark

test: $(DEV)
	$(BIN)/pytest -q -n auto

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

check-wheel: $(PRODUCT)
	.ci/check-wheel $(BIN)/python

check-migration: $(PRODUCT)
	.ci/check-migration $(BIN)/eqsat

install: $(DEV)

# Checked on every run, and rewritten only if .venv is missing or has the wrong Python.
$(VENV): FORCE
	@.ci/create-venv "$(PYTHON)"

$(PRODUCT): $(VENV) pyproject.toml
	$(PIP_INSTALL) .
	touch $@

$(DEV): $(VENV) pyproject.toml
	$(PIP_INSTALL) '.[dev]'
	touch $@ $(PRODUCT)
