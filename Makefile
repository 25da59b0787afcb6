# Short names for the presets in CMakePresets.json. Each target installs what it needs.

VENV := build/venv
PYTHON := $(VENV)/bin/python
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
WERROR ?= OFF
CONVERTERS := build/converters
CLIENTS := build/clients
EXPORTS := build/bench/exports
LANGUAGE_MODELS := build/language
TOOLCHAINS := build/toolchains
ARM_PYTHON := $(TOOLCHAINS)/python-aarch64
REPAIR_WHEEL := PATH="$(abspath $(VENV))/bin:$$PATH" $(PYTHON) tools/repair_wheel.py
JS_TOOLS := $(TOOLCHAINS)/js
WITH_JS_TOOLS := CONDA_PREFIX="$(abspath $(JS_TOOLS))" PATH="$(abspath $(JS_TOOLS))/bin:$$PATH"
PREFIX ?= /usr/local
FUZZ_TARGETS ?= container flexbuffer graph metadata npy tflite
FUZZ_ARGS ?= -max_total_time=60
LITERT_LM := litert-lm-api==0.18.1
DIGITS := examples/digits
C_FILES = $(shell find bench cli compat examples generate include js python src tests -name '*.[ch]' -o -name '*.cc')
WINDOWS_FILES := src/os/windows.c # The Windows stage of CI gives these to clang-tidy.
WASM_FILES = js/bindings.c src/os/wasi.c $(wildcard src/kernels/simd128/*.c) # And lint-wasm these.
ARM_FILES = $(wildcard src/kernels/neon/*.c)
ARM_FLAGS := --target=aarch64-linux-gnu -march=armv8.2-a+dotprod+i8mm -std=c11 -Isrc -Iinclude \
	-isystem /usr/aarch64-linux-gnu/include
BOARD_FILES = $(wildcard examples/firmware/*.c) $(filter-out %/main.c %/desktop.c,$(wildcard tests/firmware/*.c))
BOARD_FLAGS := --target=thumbv8.1m.main-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -std=c11 -Isrc \
	-Iinclude -Iexamples/firmware -Ibuild/lint -isystem /usr/include/newlib
OTHER_FILES = $(ARM_FILES) $(WINDOWS_FILES) $(WASM_FILES) $(BOARD_FILES) tests/firmware/desktop.c
# It gets one file at a time, since its analyser carries state from one to the next.
TIDY = xargs -I FILE -P $(JOBS) clang-tidy --quiet --extra-arg=-fno-caret-diagnostics FILE

.PHONY: all demo develop test test-firmware converters bench bench-models bench-resources bench-mcu dist lint format clean
.PHONY: test-area lint-quick fuzz test-damaged coverage bench-scaling bench-sweep
.PHONY: test-builds firmware-figures install deb wheel wheel-aarch64 test-packages
.PHONY: wasm test-wasm lint-wasm bench-wasm
.PHONY: test-language bench-language bench-billion language-peers
.PHONY: test-clients bench-overhead
.PHONY: build-tools test-tools bench-tools firmware-tools venv
.NOTPARALLEL: # They share one build folder.

all: build-tools
	cmake --preset release -DMIDGE_WERROR=$(WERROR) --log-level=WARNING >/dev/null
	cmake --build --preset release -j $(JOBS)

demo: all
	build/midge run $(DIGITS)/digits.tflite $(DIGITS)/three.png --labels $(DIGITS)/labels.txt

install: all
	cmake --install build --prefix "$(PREFIX)" >/dev/null

deb: all
	@tools/need dpkg-dev file
	cpack --config build/CPackConfig.cmake -B build/packages

# It builds the sdist, and the wheel from that.
wheel: build-tools venv
	@tools/need python3-dev
	rm -rf build/wheel
	MIDGE_WHEEL_COMMAND=ON $(PYTHON) -m build --outdir build/wheel
	$(REPAIR_WHEEL) build/wheel/*.whl build/packages
	mv build/wheel/*.tar.gz build/packages

# The library alone, for a Raspberry Pi or another 64-bit Arm machine.
wheel-aarch64: venv $(ARM_PYTHON)/installed
	@tools/need gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	rm -rf build/wheel-aarch64
	_PYTHON_HOST_PLATFORM=linux-aarch64 $(PYTHON) -m build --wheel --outdir build/wheel-aarch64 \
		-Ccmake.toolchain-file=$(abspath tests/emulated/aarch64.cmake) \
		-Ccmake.define.Python_INCLUDE_DIR=$(abspath $(ARM_PYTHON))/include/python3.11
	$(REPAIR_WHEEL) build/wheel-aarch64/*.whl build/packages

$(ARM_PYTHON)/installed: | venv
	@tools/need micromamba
	micromamba create -qy -c conda-forge --platform linux-aarch64 -p $(abspath $(@D)) python=3.11
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --only-binary :all: --python-version 3.11 \
		--platform manylinux_2_28_aarch64 --target $(@D)/lib/python3.11/site-packages numpy==2.4.6
	touch $@

test-packages: test-tools
	@tools/need git man-db qemu-user
	rm -rf build/packages
	$(MAKE) deb wheel wheel-aarch64
	$(PYTHON) -m pytest -q tests/packages

develop: test-tools
	cmake --preset develop -DMIDGE_WERROR=$(WERROR) --log-level=WARNING >/dev/null
	cmake --build --preset develop -j $(JOBS)

test: develop
	ctest --preset develop -j $(JOBS)
	$(PYTHON) -m pytest -q -n $(JOBS)

# The test files with AREA in their path. The folders that are left out have targets of their own.
AREA_TESTS = $(filter-out tests/builds/% tests/clients/% tests/converters/% tests/language_exports/% tests/firmware/% tests/packages/% tests/wasm/%, \
	$(shell find tests -path '*$(AREA)*' '(' -name 'test_*.py' -o -name 'test_*.c' ')'))
AREA_PROGRAMS = $(basename $(notdir $(filter %.c,$(AREA_TESTS))))
AREA_SCRIPTS = $(filter %.py,$(AREA_TESTS))

test-area: develop
	$(if $(and $(AREA),$(AREA_TESTS)),,$(error Set AREA to part of a test file's path, such as cli or recurrent))
	$(if $(AREA_PROGRAMS),ctest --preset develop -j $(JOBS) -R "^($$(echo $(AREA_PROGRAMS) | tr ' ' '|'))")
	$(if $(AREA_SCRIPTS),$(PYTHON) -m pytest -q -n $(JOBS) $(AREA_SCRIPTS))

fuzz: develop
	@tools/need clang libclang-rt-dev llvm
	cmake --preset fuzz --log-level=WARNING >/dev/null
	cmake --build --preset fuzz -j $(JOBS)
	PYTHONPATH=tests $(PYTHON) tests/fuzz/seeds.py build/fuzz/seeds
	printf '%s\n' $(FUZZ_TARGETS) | xargs -I TARGET -P $(JOBS) tests/fuzz/run TARGET $(FUZZ_ARGS)

test-damaged: develop
	MIDGE_EXAMPLES=100 $(PYTHON) -m pytest -q -n $(JOBS) -rP tests/corpus/test_damaged.py

# On a full disk the counts could not be saved either, so those tests are left out.
coverage: test-tools
	$(PYTHON) -m pip install --quiet --disable-pip-version-check gcovr==8.9
	cmake --preset coverage --log-level=WARNING >/dev/null
	cmake --build --preset coverage -j $(JOBS)
	find build/coverage -name '*.gcda' -delete
	ctest --preset coverage -j $(JOBS)
	MIDGE_BUILD=build/coverage $(PYTHON) -m pytest -q -n $(JOBS) --ignore tests/cli/test_full_disk.py
	$(PYTHON) -m gcovr -j $(JOBS) --config tests/gcovr.cfg

converters: develop $(CONVERTERS)/keras/converted $(CONVERTERS)/torch/converted
	$(PYTHON) -m pytest -q -n $(JOBS) tests/converters

$(CONVERTERS)/%/converted: tests/converters/from_%.py $(CONVERTERS)/%/installed
	mkdir -p $(CONVERTERS)/models
	$(@D)/bin/python $< $(CONVERTERS)/models
	touch $@

.PRECIOUS: $(CONVERTERS)/%/installed
$(CONVERTERS)/%/installed: tests/converters/requirements-%.txt
	$(install-venv)

test-clients: develop $(CLIENTS)/birdnet/installed $(CLIENTS)/current/installed
	$(PYTHON) -m pytest -q -n $(JOBS) tests/clients

$(CLIENTS)/%/installed: tests/clients/requirements-%.txt
	$(install-venv)

test-language: develop $(LANGUAGE_MODELS)/bench/float16.gguf
	$(PYTHON) -m pip install --quiet --disable-pip-version-check $(LITERT_LM)
	$(PYTHON) -m pytest -q -rP tests/language_exports tests/language/test_litert_lm.py

$(LANGUAGE_MODELS)/converted: tests/language_exports/convert.py $(LANGUAGE_MODELS)/installed
	$(LANGUAGE_MODELS)/exporter/bin/python $< $(LANGUAGE_MODELS)/models
	touch $@

# PyPI's PyTorch brings CUDA. Two of the exporter's files import from TensorFlow what LiteRT has too.
$(LANGUAGE_MODELS)/installed: tests/language_exports/requirements.txt
	@tools/need micromamba
	micromamba create -qy -c conda-forge -p $(abspath $(@D))/exporter python=3.11 pip \
		pytorch-cpu=2.13.0 'torchvision=0.28.0=cpu*'
	$(@D)/exporter/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	cd $(@D)/exporter/lib/python3.11/site-packages/litert_torch/generative && \
		sed -i 's/tensorflow.lite.python import schema_py/ai_edge_litert import schema_py/' \
		layers/lora.py export_hf/model_ext/bonsai_flux2/bonsai_flux2.py
	touch $@

# pip builds llama.cpp for this machine's own instruction set, without its vision library.
language-peers: develop
	cmake --build --preset develop --target peak bandwidth
	CMAKE_ARGS=-DLLAVA_BUILD=OFF $(PYTHON) -m pip install --quiet --disable-pip-version-check \
		$(LITERT_LM) llama-cpp-python==0.3.38

bench-language: language-peers $(LANGUAGE_MODELS)/bench/float16.gguf
	PYTHONPATH=build/python:tests $(PYTHON) bench/language.py $(LANGUAGE_MODELS)/bench $(BENCH_ARGS)

bench-billion: language-peers $(LANGUAGE_MODELS)/billion/float16.gguf
	PYTHONPATH=build/python:tests $(PYTHON) bench/language.py $(LANGUAGE_MODELS)/billion --unchecked $(BENCH_ARGS)

$(LANGUAGE_MODELS)/billion/float16.gguf: bench/language_billion.py bench/language_files.py $(LANGUAGE_MODELS)/installed
	$(LANGUAGE_MODELS)/exporter/bin/python $< $(@D)/export
	$(LANGUAGE_MODELS)/exporter/bin/python bench/language_files.py $(@D)/export/checkpoint $(@D)/export $(@D)

$(LANGUAGE_MODELS)/bench/float16.gguf: bench/language_files.py $(LANGUAGE_MODELS)/converted
	$(LANGUAGE_MODELS)/exporter/bin/python $< HuggingFaceTB/SmolLM2-135M-Instruct $(LANGUAGE_MODELS)/models/smollm2 $(@D)

# Without its dependencies, OpenVINO has no telemetry.
bench-tools: develop
	cmake --build --preset develop --target peak
	$(PYTHON) -m pip install --quiet --disable-pip-version-check matplotlib==3.11.2
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-deps openvino==2026.5.1
	$(PYTHON) -m pip install --quiet --disable-pip-version-check onnxruntime==1.32.0

bench-models: $(EXPORTS)/made

# The models are made once. To make one again, delete its files and `made`.
$(EXPORTS)/made:
	$(MAKE) $(CONVERTERS)/bench/installed
	$(CONVERTERS)/bench/bin/python bench/exports/export.py $(@D)
	touch $@

$(CONVERTERS)/bench/installed: bench/exports/requirements.txt
	$(install-venv)

bench: bench-tools bench-models
	PYTHONPATH=build/python:tests $(PYTHON) bench/compare.py $(BENCH_ARGS)

bench-resources: bench-tools bench-models
	PYTHONPATH=build/python:tests $(PYTHON) bench/resources.py $(BENCH_ARGS)

bench-sweep: develop
	PYTHONPATH=build/python:tests $(PYTHON) bench/sweep.py $(BENCH_ARGS)

bench-overhead: develop
	@tools/need valgrind
	cmake --build --preset develop --target overhead_steps
	PYTHONPATH=build/python $(PYTHON) bench/overhead/count.py build/bench/overhead_steps $(BENCH_ARGS)

bench-scaling: develop
	PYTHONPATH=tests $(PYTHON) bench/scaling.py

test-firmware: firmware-tools
	@tools/need clang sox
	$(PYTHON) -m pip install --quiet --disable-pip-version-check ethos-u-vela==5.2.0
	$(PYTHON) -m pytest -q -n $(JOBS) tests/firmware

bench-mcu: firmware-tools
	PYTHONPATH=tests $(PYTHON) bench/mcu.py

# Rewrites the committed figures, and the manual's tables of them.
firmware-figures: firmware-tools
	PYTHONPATH=tests $(PYTHON) bench/mcu.py --write

test-builds: develop $(TOOLCHAINS)/installed
	@tools/need gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-arm-linux-gnueabihf \
		libc6-dev-armhf-cross qemu-user
	$(PYTHON) -m pytest -q -n $(JOBS) tests/builds

# Debian has none so old.
$(TOOLCHAINS)/installed:
	@tools/need micromamba
	micromamba create -qy -c conda-forge -p $(abspath $(@D))/gcc-7 gcc_impl_linux-64=7.3
	micromamba create -qy -c conda-forge -p $(abspath $(@D))/gcc-10 gcc_impl_linux-64=10.4
	micromamba create -qy -c conda-forge -p $(abspath $(@D))/glibc-2.28 sysroot_linux-aarch64=2.28
	touch $@

firmware-tools: develop
	@tools/need gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm \
		gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-misc

wasm: $(JS_TOOLS)/installed
	@tools/need cmake ninja-build clang-22 lld-22 wasi-libc libclang-rt-22-dev-wasm32
	cmake --preset wasm --log-level=WARNING >/dev/null
	cmake --build --preset wasm -j $(JOBS) --target midge_wasm
	$(WITH_JS_TOOLS) tsc js/midge.mjs --allowJs --declaration --emitDeclarationOnly --target es2022 --outDir build/js
	mkdir -p build/web
	cp examples/web/* build/js/midge.mjs build/js/midge.wasm $(addprefix $(DIGITS)/,digits.tflite labels.txt three.png) build/web

test-wasm: develop wasm
	@tools/need chromium nodejs npm
	cmake --build --preset wasm -j $(JOBS)
	$(PYTHON) -m pip install --quiet --disable-pip-version-check playwright==1.66.1
	$(PYTHON) -m pytest -q -n $(JOBS) tests/wasm

lint-wasm: $(JS_TOOLS)/installed
	@tools/need clang-tidy wasi-libc
	$(WITH_JS_TOOLS) eslint
	$(WITH_JS_TOOLS) tsc --project js
	@printf '%s\n' $(WASM_FILES) | $(TIDY) -- --target=wasm32-wasi -msimd128 -std=c11 -DMIDGE_HOSTED=1 -Isrc -Iinclude

bench-wasm: develop wasm
	@tools/need nodejs
	cmake --preset wasm-scalar --log-level=WARNING >/dev/null
	cmake --build --preset wasm-scalar -j $(JOBS)
	PYTHONPATH=build/python $(PYTHON) bench/wasm.py

# Debian's are too old for today's JavaScript.
$(JS_TOOLS)/installed:
	@tools/need micromamba
	micromamba create -qy -c conda-forge -p $(abspath $(@D)) eslint=10.1 typescript=5.9
	touch $@

dist:
	@tools/need python3
	python3 tools/distribute.py build/dist

# The checks that need no build.
lint-quick: venv
	@tools/need clang-format shellcheck
	@clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m ruff check
	$(PYTHON) -m mypy
	shellcheck .ci/run packaging/*completion.bash tools/need examples/firmware/listen tests/fuzz/run
	$(PYTHON) tools/generate_schema.py --check
	$(PYTHON) tools/check_includes.py
	$(PYTHON) tools/check_cycles.py src/backends/cpu src/codegen
	$(PYTHON) tools/check_static_names.py
	@! grep -o '^MIDGE_OPERATOR([^)]*)' include/midge/operators.def | sort | uniq -d | \
		sed 's/$$/ is in operators.def more than once/' | grep .

lint: lint-quick develop
	@tools/need clang-tidy libc6-dev-arm64-cross gcc-arm-none-eabi libnewlib-arm-none-eabi
	@printf '%s\n' $(ARM_FILES) | $(TIDY) -- $(ARM_FLAGS)
	@for name in front_end speech; do build/midge compile $(DIGITS)/digits.tflite --name $$name -o build/lint >/dev/null; done
	@printf '%s\n' $(BOARD_FILES) src/kernels/mcu/*.c | $(TIDY) -- $(BOARD_FLAGS)
	@printf '%s\n' src/kernels/mcu/dsp_*.c src/kernels/mcu/curves.c | $(TIDY) -- $(BOARD_FLAGS) -DMIDGE_MCU_KERNELS=MIDGE_MCU_DSP
	@printf '%s\n' $(filter %.cc,$(C_FILES)) | $(TIDY) -- -std=c++11 -Iinclude -Icompat/include -Iexamples/firmware
	@echo tests/firmware/desktop.c | $(TIDY) -- -Iexamples/firmware
	@printf '%s\n' $(filter-out $(OTHER_FILES),$(filter %.c,$(C_FILES))) | $(TIDY) -p build

format: venv
	@tools/need clang-format
	@clang-format -i $(C_FILES)
	$(PYTHON) -m ruff check --select I --fix
	$(PYTHON) -m ruff format

clean:
	rm -rf build

build-tools:
	@tools/need build-essential cmake ninja-build pkg-config libgraphicsmagick1-dev \
		libjansson-dev libsamplerate0-dev libsndfile1-dev libstb-dev libzip-dev zlib1g-dev
	@tools/need libcsv-dev libyaml-dev

test-tools: build-tools $(VENV)/llm-installed
	@tools/need libcmocka-dev python3-dev

venv: $(VENV)/installed

$(VENV)/installed: requirements-dev.txt
	$(install-venv)

$(VENV)/llm-installed: requirements-llm.txt $(VENV)/installed
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r $<
	touch $@

define install-venv
@tools/need python3-venv
python3 -m venv --clear $(@D)
$(@D)/bin/python -m pip install --quiet --disable-pip-version-check -r $<
touch $@
endef
