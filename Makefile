PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

# The tests start hundreds of processes. Each would compile the package again, and busy-wait in OpenBLAS.
unexport PYTHONDONTWRITEBYTECODE
export OPENBLAS_THREAD_TIMEOUT = 4

.PHONY: demo test lint test-suite check-bounds check-wheel registry

demo: $(VENV)/.installed
	$(BIN)/sabof-vot demo

test: lint test-suite

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-suite: $(VENV)/.installed-test
	$(BIN)/python tests/compile_kernels.py
	$(BIN)/pytest -n auto --dist worksteal --durations=20

# Run this after changing a kernel. Bounds checking changes the compiled code, so it has a separate numba cache.
check-bounds: $(VENV)/.installed-test
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR="$$PWD/build/numba-boundscheck" $(BIN)/pytest tests/properties

check-wheel:
	PYTHON="$(PYTHON)" .ci/check-install

# Run this after changing the presets in sabof_vot/trackers/presets.py.
registry: $(VENV)/.installed
	$(BIN)/python -m sabof_vot.vot.registry > trackers.ini
	cp trackers.ini workspace/trackers.ini

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

$(VENV)/.installed-test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[test]"
	touch $@ $(VENV)/.installed
