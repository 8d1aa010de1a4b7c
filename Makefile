PYTHON ?= python3
CORES ?= all
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: submission test lint setup

submission: setup
	.venv/bin/snakemake --cores $(CORES) submission

test: setup
	.venv/bin/pytest --numprocesses 2 --dist loadfile

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile rules
	.venv/bin/snakemake --lint

setup: .venv/installed

.venv/installed: pyproject.toml envs/pins.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --constraint envs/pins.txt --editable '.[dev]'
	touch $@
