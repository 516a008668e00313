# `make bench` measures the program against plain loops, in one run. It takes a few minutes, on an idle machine.
# `make bench ROWS=pairs` runs only the rows with that word in their name.

$(BUILD)/tests/bench/bench: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/bench/*.c)) $(PARTS)
	$(call brief,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

.PHONY: bench
bench: $(BUILD)/tests/bench/bench $(PROGRAM) ## measure speed and memory against plain loops
	$< $(PROGRAM) $(BUILD)/bench.f32 '$(ROWS)'
