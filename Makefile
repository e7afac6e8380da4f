PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto
SUDO := $(shell [ "$$(id -u)" = 0 ] || echo sudo)
FOLDERS := golden hdl sim boards learn

.PHONY: demo test test-all bench lint compiler icarus icestorm chromium clean

demo: .venv/base
	$(BIN)/skingate compare samples/astronaut.jpg --out out/demo
	$(BIN)/skingate build --board icebreaker --out out/demo

test: .venv/test compiler icarus icestorm
	$(PYTEST) -m "not slow"

test-all: .venv/test .venv/train compiler icarus icestorm chromium
	$(PYTEST)

bench: .venv/base
	$(BIN)/python bench/run.py

# Neither mypy nor import-linter follows the folders' mapping, so they read a copy laid out as installed.
lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed
	cp -r skingate build/typed && cp -r $(FOLDERS) build/typed/skingate
	cd build/typed && ../../$(BIN)/lint-imports --no-cache --no-logo ../../pyproject.toml
	$(BIN)/mypy build/typed/skingate bench

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: name one, as in make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/base: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -e .
	touch $@

.venv/test .venv/lint: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -e ".[$(@F)]"
	touch $@

# pip keeps a PyTorch that is there, such as the much smaller one for CPUs alone.
.venv/train: pyproject.toml | $(BIN)/uv
	$(BIN)/python -m pip install --quiet "torch>=2.11"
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

icestorm:
	$(call system,icebox_vlog,fpga-icestorm,icestorm,icestorm,icestorm)

chromium:
	$(call system,chromium,chromium,chromium,chromium,chromium)

clean:
	rm -rf .venv build out
