PYTHON ?= python3
CORES ?= all
EXTRAS ?= dev
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: submission test lint setup

submission: setup
	.venv/bin/snakemake --cores $(CORES) submission

test: setup
	.venv/bin/pytest --numprocesses 2 --dist loadfile --durations 10

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile rules
	.venv/bin/snakemake --lint

setup: .venv/installed

.venv/installed: pyproject.toml envs/pins.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install $(PIP_OPTIONS) --constraint envs/pins.txt --editable '.[$(EXTRAS)]'
	touch $@
