PORT ?= 8000
PYTHON ?= python3
BIN := .venv/bin
# The tests start hundreds of processes, each of which would compile the product anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test quick lint bench

run: .venv/installed
	@exec $(BIN)/python manage.py serve --demo --port $(PORT)

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile

quick: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow and not long"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	COLLECTOR_HOME=.venv/lint-home $(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/djlint templates --lint
	COLLECTOR_HOME=.venv/lint-home $(BIN)/python manage.py makemigrations --check --dry-run

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.nightly
	$(BIN)/python -m benchmarks.start
	$(BIN)/python -m benchmarks.growth
	$(BIN)/python -m benchmarks.nested_files
	$(BIN)/python -m benchmarks.ldif
	$(BIN)/python -m benchmarks.workbooks
	$(BIN)/python -m benchmarks.connections
	$(BIN)/python -m benchmarks.web
	$(BIN)/python -m benchmarks.reports
	$(BIN)/python -m benchmarks.editor
	$(BIN)/python -m benchmarks.ledger
	$(BIN)/python -m benchmarks.owners
	$(BIN)/python -m benchmarks.plans
	$(BIN)/python -m benchmarks.plan_pages
	$(BIN)/python -m benchmarks.findings
	$(BIN)/python -m benchmarks.finding_pages
	$(BIN)/python -m benchmarks.reviews
	$(BIN)/python -m benchmarks.replay
	$(BIN)/python -m benchmarks.explain

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt | $(BIN)/python
	$(BIN)/pip install --quiet -r requirements.txt
	@touch $@

.venv/installed-dev: requirements.txt requirements-dev.txt | $(BIN)/python
	$(BIN)/pip install --quiet -r requirements-dev.txt
	@touch $@ .venv/installed
