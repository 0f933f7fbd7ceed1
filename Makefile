PYTHON ?= $(shell for python in python3.11 python3.12 python3; do \
	$$python -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 13))' 2>/dev/null \
	&& echo $$python && break; done)
TORCH = torch==2.13.0
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu
BIN = .venv/bin
# A worker has one thread, and takes a test file at a time.
WORKERS ?= 2

.PHONY: install demo test test-slow test-gpu lint docs

install: .venv/installed

demo: install
	$(BIN)/letdgl demo

test: install
	$(BIN)/pytest -m 'not slow' -n $(WORKERS) --dist loadfile

test-slow: install
	$(BIN)/pytest -m slow -n $(WORKERS) --dist loadfile

test-gpu: install
	$(BIN)/pip install --quiet --editable '.[benchmark]'
	$(BIN)/python -m benchmarks.gpu $(GPU_FLAGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

docs: install
	$(BIN)/typer docs/conf.py utils docs --name letdgl --output docs/_commands.md
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env docs docs/_site

.venv/installed: pyproject.toml
	@test -n "$(PYTHON)" || { echo "letdgl needs Python 3.11 or 3.12. Name one: make PYTHON=..."; exit 1; }
	$(PYTHON) -m venv .venv
# On Linux, plain torch is the CUDA build of several GB. pip's own sources are asked for the CPU build first.
	if [ -n "$(TORCH_INDEX)" ]; then \
		$(BIN)/pip install --quiet '$(TORCH)' --index-url $(TORCH_INDEX); \
	elif [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
		$(BIN)/pip install --quiet '$(TORCH)+cpu' \
		|| $(BIN)/pip install --quiet '$(TORCH)' --index-url $(TORCH_CPU_INDEX); \
	fi
	$(BIN)/pip install --quiet '$(TORCH)' --editable '.[dev]'
	touch $@
