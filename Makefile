PYTHON ?= python3
CORES ?= all
EXTRAS ?= dev
TESTS ?= not slow
TORCH ?= $(shell [ $$(uname) = Linux ] && ! command -v nvidia-smi >/dev/null && echo cpu || echo default)
PIP = .venv/bin/pip install $(PIP_OPTIONS) --constraint envs/pins.txt
TORCH_PIN = $(shell grep ^torch== envs/pins.txt)
PYTEST = .venv/bin/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder --durations 10
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: submission test test-all lint setup

submission: .venv/runnable
	.venv/bin/snakemake --cores $(CORES) submission

test: setup
	$(PYTEST) -m '$(TESTS)'

test-all: setup
	$(PYTEST)

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile rules
	.venv/bin/snakemake compare online proteins traffic air --lint --config 'compare={seeds: [202]}'

setup: .venv/installed

.venv/installed: .venv/has-torch pyproject.toml
	$(PIP) --editable '.[$(EXTRAS)]'
	touch $@ .venv/runnable

.venv/runnable: .venv/has-torch pyproject.toml
	$(PIP) --editable .
	touch $@

# On Linux, pip's usual torch brings several GB of CUDA. If pip's own sources have no CPU build, uv knows where one is.
.venv/has-torch: envs/pins.txt
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("linkstack needs Python 3.11 to 3.13. Name one, as in: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
ifeq ($(TORCH), cpu)
	$(PIP) $(TORCH_PIN)+cpu 2>/dev/null \
	|| { $(PIP) uv && .venv/bin/uv pip install --python .venv --torch-backend cpu $(TORCH_PIN); } \
	|| echo "No CPU build of torch can be had, so the usual one follows."
endif
	touch $@
