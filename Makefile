# cocotb, which the tests need, has no build for a later Python than this file names.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
VENV ?= .venv
PINS ?= --constraint constraints.txt
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest -n auto
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python $(PINS)
SUDO := $(shell [ "$$(id -u)" = 0 ] || echo sudo)
FOLDERS := golden hdl sim boards learn
TOOLS := compiler icarus verilator icestorm

.PHONY: demo test test-trainer test-all test-newest constraints bench lint $(TOOLS) chromium clean

demo: $(VENV)/base
	$(BIN)/skingate compare samples/astronaut.jpg --out out/demo
	$(BIN)/skingate build --board icebreaker --out out/demo

test: $(VENV)/test $(TOOLS)
	$(PYTEST) -m "not slow and not torch"

test-trainer: $(VENV)/test $(VENV)/train
	$(PYTEST) -m "torch and not slow" tests/learn

test-all: $(VENV)/test $(VENV)/train $(TOOLS) chromium $(VENV)/verilator
	$(PYTEST) -k "not cocotb-verilator"
	PATH="$(abspath $(BIN)):$(abspath $(VENV))/verilator/bin:$$PATH" $(PYTEST) -k cocotb-verilator

# A distribution's Verilator can lint, but may be too old for cocotb.
$(VENV)/verilator: | $(VENV)/test verilator
	verilator --version | awk '{ exit $$2 < 5.036 }' && mkdir $@ || \
		micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge verilator

# What a plain `pip install` gets today: the newest releases that pyproject.toml allows.
test-newest:
	rm -rf build/newest
	$(MAKE) lint test test-trainer VENV=build/newest PINS=

# Takes those releases as the tested ones. PyTorch's CUDA libraries follow from its own version.
constraints: test-newest
	build/newest/bin/uv pip freeze --python build/newest/bin/python --exclude-editable \
		| grep -Ev '^(pip|triton|nvidia-.*|cuda-.*)==' | sed 's/+.*//' > constraints.txt

bench: $(VENV)/faces $(VENV)/train
	$(BIN)/python bench/run.py

# Neither mypy nor import-linter follows the folders' mapping, so they read a copy laid out as installed.
lint: $(VENV)/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed
	cp -r skingate build/typed && cp -r $(FOLDERS) build/typed/skingate
	cd build/typed && ../../$(BIN)/lint-imports --no-cache --no-logo ../../pyproject.toml
	$(BIN)/mypy build/typed/skingate bench

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("Python 3.14 is needed: name one, as in make PYTHON=/opt/bin/python3.14")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet $(PINS) uv

$(VENV)/base: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e .
	touch $@

$(VENV)/test $(VENV)/lint $(VENV)/faces: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e ".[$(@F)]"
	touch $@

# pip heeds its own settings, which may name the much smaller PyTorch for CPUs alone.
$(VENV)/train: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/python -m pip install --quiet $(PINS) "torch>=2.16,<3"
	$(INSTALL) -e ".[train]"
	touch $@

# $(call system,PROGRAM,DEBIAN,FEDORA,ARCH,HOMEBREW) installs the package that has PROGRAM.
system = @if command -v $(1) >/dev/null; then :; \
	elif command -v apt-get >/dev/null; then $(SUDO) apt-get update; $(SUDO) apt-get install -y $(2); \
	elif command -v dnf >/dev/null; then $(SUDO) dnf install -y $(3); \
	elif command -v pacman >/dev/null; then $(SUDO) pacman -S --noconfirm $(4); \
	elif command -v brew >/dev/null; then brew install $(5); \
	else echo "Install $(5), then run make again." >&2; exit 2; fi

compiler:
	$(call system,c++,g++,gcc-c++,gcc,gcc)

icarus:
	$(call system,iverilog,iverilog,iverilog,iverilog,icarus-verilog)

verilator:
	$(call system,verilator,verilator,verilator,verilator,verilator)

icestorm:
	$(call system,icebox_vlog,fpga-icestorm,icestorm,icestorm,icestorm)

chromium:
	$(call system,chromium,chromium,chromium,chromium,chromium)

clean:
	rm -rf $(VENV) build out
