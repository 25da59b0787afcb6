# Short names for the presets in CMakePresets.json. Each target installs what it needs.

VENV := build/venv
PYTHON := $(VENV)/bin/python
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CONVERTERS := build/converters
DIGITS := examples/digits
C_FILES = $(shell find bench cli examples include python src tests -name '*.[ch]')
WINDOWS_FILES := src/os/windows.c # The Windows stage of CI gives these to clang-tidy.
ARM_FILES = $(wildcard src/kernels/neon/*.c)
ARM_FLAGS := --target=aarch64-linux-gnu -march=armv8.2-a+dotprod+i8mm -std=c11 -Isrc -Iinclude \
	-isystem /usr/aarch64-linux-gnu/include
# It gets one file at a time, since its analyser carries state from one to the next.
TIDY = xargs -I FILE -P $(JOBS) clang-tidy --quiet --extra-arg=-fno-caret-diagnostics FILE

.PHONY: all demo develop test converters bench bench-resources bench-tools lint format clean build-tools test-tools venv
.NOTPARALLEL: # They share one build folder.

all: build-tools
	cmake --preset release --log-level=WARNING >/dev/null
	cmake --build --preset release -j $(JOBS)

demo: all
	build/midge run $(DIGITS)/digits.tflite $(DIGITS)/three.png --labels $(DIGITS)/labels.txt

develop: test-tools
	cmake --preset develop --log-level=WARNING >/dev/null
	cmake --build --preset develop -j $(JOBS)

test: develop
	ctest --preset develop -j $(JOBS)
	$(PYTHON) -m pytest -q -n $(JOBS)

converters: develop $(CONVERTERS)/keras/converted $(CONVERTERS)/torch/converted
	$(PYTHON) -m pytest -q -n $(JOBS) tests/converters

$(CONVERTERS)/%/converted: tests/converters/from_%.py $(CONVERTERS)/%/installed
	mkdir -p $(CONVERTERS)/models
	$(@D)/bin/python $< $(CONVERTERS)/models
	touch $@

.PRECIOUS: $(CONVERTERS)/%/installed
$(CONVERTERS)/%/installed: tests/converters/requirements-%.txt
	$(install-venv)

# Without its dependencies, OpenVINO has no telemetry.
bench-tools: develop
	cmake --build --preset develop --target peak
	$(PYTHON) -m pip install --quiet --disable-pip-version-check matplotlib==3.11.2
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-deps openvino==2026.5.1

bench: bench-tools
	PYTHONPATH=build/python:tests $(PYTHON) bench/compare.py $(BENCH_ARGS)

bench-resources: bench-tools
	PYTHONPATH=build/python:tests $(PYTHON) bench/resources.py

lint: develop
	@tools/need clang-format clang-tidy libc6-dev-arm64-cross shellcheck
	@clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m ruff check
	$(PYTHON) -m mypy
	shellcheck .ci/run tools/need
	$(PYTHON) tools/generate_schema.py --check
	$(PYTHON) tools/check_includes.py
	@! grep -o '^MIDGE_OPERATOR([^)]*)' include/midge/operators.def | sort | uniq -d | \
		sed 's/$$/ is in operators.def more than once/' | grep .
	@printf '%s\n' $(ARM_FILES) | $(TIDY) -- $(ARM_FLAGS)
	@printf '%s\n' $(filter-out $(ARM_FILES) $(WINDOWS_FILES),$(filter %.c,$(C_FILES))) | $(TIDY) -p build

format: venv
	@tools/need clang-format
	@clang-format -i $(C_FILES)
	$(PYTHON) -m ruff check --select I --fix
	$(PYTHON) -m ruff format

clean:
	rm -rf build

build-tools:
	@tools/need build-essential cmake ninja-build pkg-config libjansson-dev libstb-dev

test-tools: build-tools venv
	@tools/need libcmocka-dev python3-dev

venv: $(VENV)/installed

$(VENV)/installed: requirements-dev.txt
	$(install-venv)

define install-venv
@tools/need python3-venv
python3 -m venv --clear $(@D)
$(@D)/bin/python -m pip install --quiet --disable-pip-version-check -r $<
touch $@
endef
