# `make` builds build/actprec and the library. `make help` lists the targets; V=1 shows every command.

BUILD := build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
# Fusing a*b+c would change results between machines; errno would keep sqrt out of vectors.
LANGUAGE := -std=c11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -Isrc -Iinclude
COMPILE = $(CC) $(LANGUAGE) $(ISA) $(WARNINGS) -ftree-vectorize -pthread -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS)
LIBS := -lmpfr -lgmp -ljansson -lzip -lm -ldl -pthread

# $(call brief,CC) before a command prints a short line in its place.
ifneq ($(V),1)
brief = @$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-4s %s\n' $(1) $(@:$(BUILD)/src/%=%);)
endif

SOURCES := $(sort $(shell find src -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/wrapper_files.o
PROGRAM := $(BUILD)/actprec
# Everything but main, for the tests to link.
PARTS := $(BUILD)/parts.a
# ruff, mypy and the tools that make a wheel come from PyPI into this folder.
PYTHON_TOOLS ?= $(BUILD)/python-tools
TORCH_PYTHON ?= python3

.PHONY: all demo clean help
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAM) ## build the program and the library

# With `deps` on the command line, nothing is compiled before it ends, even under -j.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

include $(sort $(wildcard mk/*.mk))

ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),)
%_avx2.o %_avx2.c.tidy %_avx2.c.typed: ISA := -mavx2
%_avx512.o %_avx512.c.tidy %_avx512.c.typed: ISA := -mavx512dq
endif

$(BUILD)/%.o: %.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call brief,CC) $(COMPILE) -MMD -MP -c $< -o $@

# The headers that --source compiles with a user's file are embedded in the program, as the table `wrapper_files`.
WRAPPER_FILES := $(sort $(wildcard src/kernels/wrapper/*))

$(BUILD)/wrapper_files.c: $(WRAPPER_FILES) Makefile
	@mkdir -p $(@D)
	$(call brief,GEN) { echo '#include "kernels/wrapper_files.h"'; \
	  echo 'const struct wrapper_file wrapper_files[] = {'; \
	  for file in $(WRAPPER_FILES); do \
	      echo "{\"$${file##*/}\", (const char[]){"; od -An -v -tu1 $$file | sed 's/[0-9][0-9]*/&,/g'; echo '0}},'; \
	  done; \
	  echo '{0}};'; } > $@

$(BUILD)/wrapper_files.o: $(BUILD)/wrapper_files.c src/kernels/wrapper_files.h | $(AFTER_DEPS)
	$(call brief,CC) $(COMPILE) -c $< -o $@

$(PARTS): $(filter-out %/cli/main.o,$(OBJECTS))
	@rm -f $@
	$(call brief,AR) $(AR) qcs $@ $^

$(PROGRAM): $(OBJECTS)
	$(call brief,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(PYTHON_TOOLS)/installed: python/tools.txt | $(AFTER_DEPS)
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

demo: $(PROGRAM) ## report on squared ReLU, and draw it
	$(PROGRAM) --fn sqrelu --fmt e4m3,e5m2,fp16,bf16
	$(PROGRAM) plot --fn sqrelu --kind saturation -o $(BUILD)/sqrelu-saturation.png

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## show this list
	@sed -n 's/^\([a-z0-9-]*\):.* ## /\1\t/p' Makefile mk/*.mk | sort | expand -t 26

-include $(shell find $(BUILD)/src $(BUILD)/tests -name '*.d' 2>/dev/null)
