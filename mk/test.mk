# Each tests/LAYER/test_*.c is a cmocka program, and each tests/LAYER/test_*.py drives the real binary.

TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/test_*.c))
TEST_SCRIPTS := $(wildcard tests/*/test_*.py)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: test run-tests sanitize $(TEST_SCRIPTS)

$(BUILD)/tests/%.o: COMPILE += -Itests -Wno-conversion

$(TEST_PROGRAMS): %: %.o $(TEST_SUPPORT) $(PARTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@

$(TEST_PROGRAMS:%=%.run): %.run: %
	$<

$(TEST_SCRIPTS): $(PROGRAM)
	ACTPREC=$(abspath $(PROGRAM)) PYTHONPATH=tests/support PYTHONDONTWRITEBYTECODE=1 python3 $@

run-tests: $(TEST_PROGRAMS:%=%.run) $(TEST_SCRIPTS)

sanitize: | $(AFTER_DEPS)
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' run-tests

test: run-tests
