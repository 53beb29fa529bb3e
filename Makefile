PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/pip install -qq --constraint constraints.txt --editable

.PHONY: demo test test-slow lint install

demo: .venv/runnable
	$(BIN)/forewarn demo

test: install
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

test-slow: install
	$(BIN)/pytest -n auto --dist worksteal -m slow

# mypy reads the folders as a wheel lays them out, with flows/ and tasks/ inside the package.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed
	cp -R forewarn build/typed/ && cp -R flows tasks build/typed/forewarn/
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache forewarn

install: .venv/installed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# The demo needs none of the tests' tools and peers.
.venv/runnable: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing forewarn into .venv. The first time takes a few minutes."
	$(INSTALL) .
	@touch $@

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing forewarn and the tests' tools into .venv. The first time takes a few minutes."
	$(INSTALL) ".[dev]"
	@touch $@ .venv/runnable
