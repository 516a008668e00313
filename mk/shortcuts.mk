# The tests of the engine's shortcuts must fail when a shortcut's condition is loosened.

.PHONY: weak-shortcuts
test: weak-shortcuts
verify: $(BUILD)/tests/engine/test_shortcuts.run

weak-shortcuts: $(patsubst %.c,$(BUILD)/%.o,tests/engine/test_shortcuts.c $(wildcard tests/support/*.c)) $(PARTS)
	@COMPILE='$(COMPILE) $(LDFLAGS)' LIBS='$(LIBS) -lcmocka' tests/engine/weaken.sh $(BUILD)/tests/engine/weakened $^
