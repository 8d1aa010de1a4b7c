PYTHON ?= python3
CORES ?= all
EXTRAS ?= dev
PYTEST = .venv/bin/pytest --numprocesses 2 --dist loadfile --durations 10
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: submission test test-all lint setup

submission: setup
	.venv/bin/snakemake --cores $(CORES) submission

test: setup
	$(PYTEST) -m 'not slow'

test-all: setup
	$(PYTEST) -m slow

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile rules
	.venv/bin/snakemake --lint --config 'compare={seeds: [202]}'

setup: .venv/installed

.venv/installed: pyproject.toml envs/pins.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install $(PIP_OPTIONS) --constraint envs/pins.txt --editable '.[$(EXTRAS)]'
	touch $@
