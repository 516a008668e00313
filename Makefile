# `make` builds build/actprec. README.md lists the other targets.

BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
# Fusing a*b+c would change results between machines; errno would keep sqrt out of vectors.
LANGUAGE := -std=c11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -Isrc -Iinclude
COMPILE = $(CC) $(LANGUAGE) $(ISA) $(WARNINGS) -pthread -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS)
LIBS := -lmpfr -lgmp -ljansson -lzip -lm -ldl -pthread

SOURCES := $(wildcard src/*/*.c src/*/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
PROGRAM := $(BUILD)/actprec
# Everything but main, for the tests to link.
PARTS := $(BUILD)/parts.a

.PHONY: all demo clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAM)

include $(sort $(wildcard mk/*.mk))

ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),)
%/lanes_avx2.o %/lanes_avx2.c.tidy %/lanes_avx2.c.typed: ISA := -mavx2
%/lanes_avx512.o %/lanes_avx512.c.tidy %/lanes_avx512.c.typed: ISA := -mavx512dq
endif

$(BUILD)/%.o: %.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(PARTS): $(filter-out %/cli/main.o,$(OBJECTS))
	@rm -f $@
	$(AR) qcs $@ $^

$(PROGRAM): $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

demo: $(PROGRAM)
	$(PROGRAM) --fn sqrelu --fmt e4m3,e5m2,fp16,bf16

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/src $(BUILD)/tests -name '*.d' 2>/dev/null)
