# `make lint` checks layout, clang-tidy, warnings under both compilers, and the direction of includes.
# `make lint FILES='a.c b.h'` checks only those; `make format` mends the layout.

FILES ?= $(sort $(shell find src include tests tools -name '*.[ch]'))
TIDIED := $(patsubst %,$(BUILD)/lint/%.tidy,$(filter %.c,$(FILES)))
TYPED := $(patsubst %,$(BUILD)/lint/%.typed,$(filter src/%.c,$(FILES)))
HEADERS := $(shell find src include tests -name '*.h')

.PHONY: lint lint-python format check-format check-layers
lint: check-format check-layers $(TYPED) $(TIDIED) ## check layout, clang-tidy, warnings and layers

format: ## mend the layout of the C code
	@clang-format -i $(FILES)

check-format: | $(AFTER_DEPS)
	@clang-format --dry-run -Werror $(FILES)

check-layers: | $(AFTER_DEPS)
	@python3 tests/lint/layers.py

$(BUILD)/lint/%.tidy: % .clang-tidy $(HEADERS) | $(AFTER_DEPS)
	@clang-tidy --quiet $< -- $(LANGUAGE) $(ISA) -Itests -fno-caret-diagnostics
	@mkdir -p $(@D) && touch $@

$(BUILD)/lint/%.typed: % $(HEADERS) | $(AFTER_DEPS)
	@for compiler in gcc clang; do $$compiler $(LANGUAGE) $(ISA) $(WARNINGS) -Werror -fsyntax-only $< || exit 1; done
	@mkdir -p $(@D) && touch $@

lint-python: $(PYTHON_TOOLS)/installed ## run ruff on all Python, and mypy on the package
	$(PYTHON_TOOLS)/bin/ruff check --quiet .
	$(PYTHON_TOOLS)/bin/ruff format --quiet --diff python setup.py
	$(PYTHON_TOOLS)/bin/mypy
