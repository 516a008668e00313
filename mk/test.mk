# Each tests/LAYER/test_*.c is a cmocka program, and each tests/LAYER/test_*.py drives the real binary.

TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/test_*.c))
TEST_SCRIPTS := $(wildcard tests/*/test_*.py)
LINK_TEST = $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@

.PHONY: test run-tests weak-bounds verify sanitize sanitize-threads $(TEST_SCRIPTS)

test: run-tests weak-bounds ## run the tests

run-tests: $(TEST_PROGRAMS:%=%.run) $(TEST_SCRIPTS)

$(BUILD)/tests/%.o: COMPILE += -Itests -Wno-conversion

$(TEST_PROGRAMS): %: %.o $(TEST_SUPPORT) $(PARTS)
	$(call brief,LINK) $(LINK_TEST)

# EMULATOR runs a cross-compiled test, as in `make test-arm`.
$(TEST_PROGRAMS:%=%.run): %.run: %
	$(EMULATOR) $<

$(TEST_SCRIPTS): $(PROGRAM)
	ACTPREC=$(abspath $(PROGRAM)) PYTHONPATH=tests/support PYTHONDONTWRITEBYTECODE=1 python3 $@

# The test of the error bounds must fail when they are a tenth too small.
$(BUILD)/tests/engine/weak_piece.o: src/reference/piece_builder.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call brief,CC) $(COMPILE) -DBOUND_FACTOR=0.9 -MMD -MP -c $< -o $@

$(BUILD)/tests/engine/weak_bounds: $(addprefix $(BUILD)/tests/engine/,test_bounds.o weak_piece.o) $(TEST_SUPPORT) $(PARTS)
	$(call brief,LINK) $(LINK_TEST)

weak-bounds: $(BUILD)/tests/engine/weak_bounds
	@$< 2>&1 | grep -q 'but the bound is' || { echo 'Bounds that are too small went unnoticed.'; exit 1; }
	@echo 'Bounds that are too small are noticed.'

# The property tests of the reference and the engines, with EFFORT times the usual work.
EFFORT ?= 20
verify: export ACTPREC_EFFORT := $(EFFORT)
verify: $(addprefix $(BUILD)/tests/,expr/test_compiler.run exact/test_reference.run engine/test_bounds.run engine/test_agreement.run) ## run the property tests at length

sanitize: | $(AFTER_DEPS) ## run the tests under AddressSanitizer and UBSan
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all' run-tests

# ThreadSanitizer cannot place its memory under the address randomisation of recent kernels.
sanitize-threads: | $(AFTER_DEPS) ## run the engine under ThreadSanitizer
	setarch -R $(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread' tests/cli/test_threads.py
