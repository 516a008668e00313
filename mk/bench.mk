# `make bench` measures the program against plain loops, in one run. It takes a few minutes, on an idle machine.

$(BUILD)/tests/bench/bench: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/bench/*.c)) $(PARTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

.PHONY: bench
bench: $(BUILD)/tests/bench/bench $(PROGRAM)
	$< $(PROGRAM) $(BUILD)/bench.f32
