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
