PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint install

demo: install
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

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
