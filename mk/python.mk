# The Python package: its wheel, its lint and its tests. Tools come from PyPI into $(PYTHON_TOOLS), and PyTorch, unless
# $(TORCH_PYTHON) has it, from conda-forge into $(TORCH_PREFIX).

PYTHON_TOOLS ?= $(BUILD)/python-tools
TORCH_PREFIX ?= $(BUILD)/torch
# Debian's NumPy belongs to Debian's Python, which need not be the first on the PATH.
NUMPY_PYTHON ?= $(shell python3 -c 'import numpy' 2>/dev/null && echo python3 || echo /usr/bin/python3)
TEST_PACKAGES += python3-numpy python3-venv
PACKAGE_TESTS = ACTPREC=$(abspath $(PROGRAM)) PYTHONPATH=python PYTHONDONTWRITEBYTECODE=1

.PHONY: wheel lint-python test-python test-torch torch-package torch-installed trial-watch

$(PYTHON_TOOLS)/installed: python/tools.txt | $(AFTER_DEPS)
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

wheel: $(PROGRAM) $(PYTHON_TOOLS)/installed ## make a Python wheel that needs no other library
	@PATH="$(abspath $(PYTHON_TOOLS))/bin:$$PATH" ACTPREC_BUILD=$(BUILD) MAKEFLAGS= python3 python/make_wheel.py $(BUILD)

lint-python: $(PYTHON_TOOLS)/installed ## run ruff on all Python, and mypy on the package
	$(PYTHON_TOOLS)/bin/ruff check --quiet .
	$(PYTHON_TOOLS)/bin/ruff format --quiet --diff python setup.py
	$(PYTHON_TOOLS)/bin/mypy

run-tests: test-python
test-python: $(PROGRAM)
	$(PACKAGE_TESTS) $(NUMPY_PYTHON) -m unittest discover -s python/tests/numpy

# Other files of mk/ add their targets that need $(TORCH_PYTHON) to TORCH_TESTS.
TORCH_TESTS += torch-package torch-installed

test-torch: $(PROGRAM) ## run every test that needs PyTorch, which it installs if TORCH_PYTHON lacks it
	@python=$(TORCH_PYTHON); \
	has_torch() { $$python -c 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' \
	    torch transformers pandas 2>/dev/null; }; \
	has_torch || python=$(abspath $(TORCH_PREFIX))/bin/python; \
	has_torch || micromamba create --quiet --yes --prefix $(abspath $(TORCH_PREFIX)) --channel conda-forge \
	    python=3.11 pytorch-cpu transformers pandas && \
	OMP_NUM_THREADS=1 $(MAKE) TORCH_PYTHON=$$python $(TORCH_TESTS)

torch-package: $(PROGRAM)
	$(PACKAGE_TESTS) $(TORCH_PYTHON) -m unittest discover -s python/tests/torch

torch-installed: wheel
	MAKEFLAGS= $(TORCH_PYTHON) -B python/tests/installed.py $(BUILD)/actprec-*.whl $(PYTHON_TOOLS)/bin/pip

trial-watch: $(PROGRAM) ## time watch on GPT-2, and check it on flan-t5-base (needs PyTorch; downloads both)
	$(PACKAGE_TESTS) $(TORCH_PYTHON) python/trials/watch_real_models.py
