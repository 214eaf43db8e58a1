# Every target does its own set-up, in .venv. FLAGS goes to what the target runs.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint wheel-check browser

run: .venv/.installed
	$(BIN)/python app.py $(FLAGS)

test: .venv/.dev-installed browser
	$(BIN)/pytest $(FLAGS)

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/.installed
	bash .ci/check-install $(FLAGS)

# The system's Chromium if there is one, or if root can install it; otherwise Playwright's own.
browser: .venv/.dev-installed
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium; } \
		|| $(BIN)/playwright install chromium

.venv/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt
	$(BIN)/pip install --no-deps -e .
	touch $@

.venv/.dev-installed: .venv/.installed requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@
