# Each tests/FOLDER/test_*.c is a cmocka program, and each tests/FOLDER/test_*.py drives the real binary.

TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/test_*.c))
TEST_SCRIPTS := $(wildcard tests/*/test_*.py)
LINK_TEST = $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@
TEST_ENVIRONMENT = ACTPREC=$(abspath $(PROGRAM)) PYTHONPATH=python:tests/support PYTHONDONTWRITEBYTECODE=1
# Debian's NumPy belongs to Debian's Python, which need not be the first on the PATH.
NUMPY_PYTHON ?= $(shell python3 -c 'import numpy' 2>/dev/null && echo python3 || echo /usr/bin/python3)

.PHONY: test run-tests test-python planted-faults gate gate-update verify sanitize sanitize-threads $(TEST_SCRIPTS)

test: run-tests planted-faults ## run the tests

run-tests: $(TEST_PROGRAMS:%=%.run) $(TEST_SCRIPTS) test-python

$(BUILD)/tests/%.o: COMPILE += -Itests -Wno-conversion

$(TEST_PROGRAMS): %: %.o $(TEST_SUPPORT) $(PARTS)
	$(call brief,LINK) $(LINK_TEST)

# EMULATOR runs a cross-compiled test, as in `make test-arm`.
$(TEST_PROGRAMS:%=%.run): %.run: %
	$(EMULATOR) $<

$(TEST_SCRIPTS): $(PROGRAM)
	$(TEST_ENVIRONMENT) python3 $@

test-python: $(PROGRAM)
	$(TEST_ENVIRONMENT) $(NUMPY_PYTHON) -m unittest discover -s python/tests/numpy

planted-faults: $(TEST_PROGRAMS) ## check that the tests notice a bound that is too small, or a shortcut that is too bold
	@BUILD=$(BUILD) COMPILE='$(COMPILE) $(LDFLAGS)' LINKED='$(TEST_SUPPORT) $(PARTS) $(LIBS) -lcmocka' \
	    python3 tests/faults/plant.py

# After a change that is meant, `make gate-update` rewrites the baseline, and its diff shows what moved.
CATALOGUE_SUITE := tests/gate/catalogue.json

gate: $(PROGRAM) ## check the catalogue against its committed baseline
	$(PROGRAM) check $(CATALOGUE_SUITE) --junit $(BUILD)/gate.xml

gate-update: $(PROGRAM) ## rewrite that baseline
	$(PROGRAM) check $(CATALOGUE_SUITE) --update

# The property tests, with EFFORT times the usual work.
EFFORT ?= 20
verify: export ACTPREC_EFFORT := $(EFFORT)
verify: tests/cli/test_source.py tests/syntax/test_c_programs.py ## run the property tests at length
verify: $(patsubst %,$(BUILD)/tests/%.run,expr/test_compiler model/test_bounds \
	$(addprefix exact/test_,reference balls normal_form fast_reference) $(addprefix engine/test_,bounds agreement shortcuts))

sanitize: | $(AFTER_DEPS) ## run the tests under AddressSanitizer and UBSan
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all' run-tests

# ThreadSanitizer cannot place its memory under the address randomisation of recent kernels.
sanitize-threads: | $(AFTER_DEPS) ## run the engine under ThreadSanitizer
	setarch -R $(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread' tests/cli/test_threads.py

# `make fuzz` runs every libFuzzer target for FUZZ_SECONDS under the sanitizers; `make fuzz-formula` runs one.
# What a run learns stays in $(BUILD)/fuzz/corpus, and a failing input is left in $(BUILD)/fuzz.
FUZZ_SECONDS ?= 300
FUZZERS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_BUILD := $(BUILD)/fuzz

.PHONY: fuzz fuzzers $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%) ## run each fuzzer for FUZZ_SECONDS

fuzzers: | $(AFTER_DEPS)
	$(MAKE) CC=clang BUILD=$(FUZZ_BUILD) $(FUZZERS:%=$(FUZZ_BUILD)/fuzz_%) \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

$(FUZZERS:%=$(BUILD)/fuzz_%): $(BUILD)/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(PARTS)
	$(call brief,LINK) $(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(LIBS) -o $@

$(FUZZERS:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/fuzz_$* -max_total_time=$(FUZZ_SECONDS) -timeout=60 -len_control=0 -artifact_prefix=$(FUZZ_BUILD)/$*- \
	    $(FUZZ_BUILD)/corpus/$* tests/fuzz/seeds/$*

# The tests against the real libraries. Unless $(TORCH_PYTHON) has them, they are installed into $(TORCH_PREFIX), from
# conda-forge and from their makers' wheels; and so is nvcc, unless it is on the PATH.
TORCH_PREFIX ?= $(BUILD)/torch
TORCH_SCRIPTS := tests/model/against_transformers.py $(wildcard tests/torch/*.py) tests/cli/against_nvcc.py \
	$(addprefix tests/syntax/,torch_programs.py triton_programs.py other_libraries.py)
TORCH_TESTS := $(TORCH_SCRIPTS) torch-package torch-installed

.PHONY: test-torch $(TORCH_TESTS)

test-torch: $(PROGRAM) ## run every test that needs PyTorch, Triton, JAX or nvcc, which it installs if they are missing
	@python=$(TORCH_PYTHON); prefix=$(abspath $(TORCH_PREFIX)); \
	has_all() { $$python -c 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' \
	    torch transformers pandas triton jax 2>/dev/null; }; \
	create() { micromamba create --quiet --yes --channel conda-forge --prefix "$$@"; }; \
	has_all || python=$$prefix/bin/python; \
	has_all || { create $$prefix python=3.11 pytorch-cpu transformers pandas pip && \
	    $$python -m pip install --quiet --root-user-action=ignore 'triton==3.9.*' jax; } || exit; \
	PATH=$$PATH:$$prefix-nvcc/bin; \
	command -v nvcc >/dev/null || create $$prefix-nvcc cuda-nvcc cuda-cudart-dev || exit; \
	OMP_NUM_THREADS=1 $(MAKE) TORCH_PYTHON=$$python $(TORCH_TESTS)

torch-package: $(PROGRAM)
	$(TEST_ENVIRONMENT) $(TORCH_PYTHON) -m unittest discover -s python/tests/torch

torch-installed: wheel
	MAKEFLAGS= $(TORCH_PYTHON) -B python/tests/installed.py $(BUILD)/actprec-*.whl $(PYTHON_TOOLS)/bin/pip

$(TORCH_SCRIPTS): $(PROGRAM)
	$(TEST_ENVIRONMENT) $(TORCH_PYTHON) $@
