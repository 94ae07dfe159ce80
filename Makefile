# Each target makes its own virtual environment, so Python and make are all that you need.
# `make lint` also needs Node.js and npm. Without them, `make test` skips the tests of the site.
PYTHON ?= python3
BIN := .venv/bin
# The tests start many processes, which would each compile every module again.
unexport PYTHONDONTWRITEBYTECODE
NODE_PACKAGES := node_modules/.package-lock.json
IF_NPM := $(if $(shell command -v npm),$(NODE_PACKAGES))

.PHONY: solve serve test windows lint benchmark

solve: .venv/core
	$(BIN)/minesweeper solve

serve: .venv/core
	$(BIN)/minesweeper serve

test: .venv/dev $(IF_NPM)
	$(BIN)/python -m pytest -ra -n auto

# The tests on Python for Windows, under Wine. It needs micromamba. TESTS names some of them.
windows: .venv/core
	tests/windows/run.sh $(TESTS)

lint: .venv/dev $(NODE_PACKAGES)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/tsc
	node_modules/.bin/biome ci --error-on-warnings

benchmark: .venv/dev $(IF_NPM)
	$(BIN)/python -m tests.benchmarks.speed --stock 10
	$(BIN)/python -m tests.benchmarks.making
	$(BIN)/python -m tests.benchmarks.scaling
	$(BIN)/python -m tests.benchmarks.growth
	$(BIN)/python -m tests.benchmarks.release
	$(if $(IF_NPM),$(BIN)/python -m tests.benchmarks.site)

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: .venv/core
	$(BIN)/python -m pip install --quiet --editable '.[test,lint]'
	command -v chromium-headless-shell || command -v chromium \
		|| $(BIN)/playwright install chromium \
		|| echo "No Chromium, so the browser tests will be skipped."
	touch $@

$(NODE_PACKAGES): package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
