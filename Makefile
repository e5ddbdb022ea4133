# Slicer's Python, where it is installed: the scene's tests need it. The variable lets pyenv find it.
PYTHON ?= $(shell PYENV_VERSION=3.12 python3.12 -c 'import sys; print(sys.executable)' 2>/dev/null || echo python3)
LATEST_PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo demo-lowest demo-latest test test-latest lint resolve benchmark docs extension test-slicer

demo: .venv/installed-engine
	$(BIN)/cardiacmotion demo --out out/demo

demo-lowest: .venv-lowest/installed
	NUMBA_CACHE_DIR=.venv-lowest/numba .venv-lowest/bin/cardiacmotion demo --out out/demo-lowest

demo-latest: .venv-latest/installed
	.venv-latest/bin/cardiacmotion demo --out out/demo-latest

test-latest: .venv-latest/installed
	.venv-latest/bin/python -m pip install --quiet --no-compile -e ".[test]"
	.venv-latest/bin/pytest -n 2 --dist loadfile

test: .venv/installed-test
	$(BIN)/python -m compileall -q cardiacmotion
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --no-incremental

resolve: .venv/installed-test
	$(BIN)/python Testing/distribution/first_install.py

benchmark: .venv/installed-benchmark
	$(BIN)/python -m compileall -q cardiacmotion
	$(BIN)/python -B Testing/benchmarks/run.py $(PARTS)

docs: .venv/installed-engine
	$(BIN)/python Resources/make_reference.py
	$(BIN)/python -B Testing/benchmarks/plots.py

extension:
	$(PYTHON) Resources/make_extension.py dist

test-slicer:
	@test -n "$(SLICER)" || { echo "Name the application: make test-slicer SLICER=/path/to/Slicer"; exit 2; }
	"$(SLICER)" --no-splash --testing --additional-module-paths "$(CURDIR)/CardiacFlowTracking" "$(CURDIR)/PolyaffineAtlas" \
		--python-script "$(CURDIR)/Testing/on_desktop.py"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(if $(filter test,$*),--no-compile) -c constraints.txt -e ".$(if $(filter engine,$*),,[$*])"
	touch $@

.venv-lowest/installed: pyproject.toml
	$(PYTHON) -m venv --clear .venv-lowest
	$(PYTHON) Resources/lowest_versions.py > .venv-lowest/constraints.txt
	.venv-lowest/bin/python -m pip install --quiet --no-compile -c .venv-lowest/constraints.txt -e .
	touch $@

.venv-latest/installed: pyproject.toml
	$(LATEST_PYTHON) -m venv --clear .venv-latest
	.venv-latest/bin/python -m pip install --quiet --no-compile -e .
	touch $@
