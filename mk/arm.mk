# `make deps test-arm` builds for 64-bit Arm and runs the C tests under qemu-user.

ARM_BUILD := $(BUILD)/arm

.PHONY: test-arm
test-arm: | $(AFTER_DEPS) ## run the C tests and the gate on 64-bit Arm, under qemu-user
	$(MAKE) CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar BUILD=$(ARM_BUILD) EMULATOR=qemu-aarch64 \
	    $(ARM_BUILD)/actprec $(patsubst %.c,$(ARM_BUILD)/%.run,$(wildcard tests/*/test_*.c))
	qemu-aarch64 $(ARM_BUILD)/actprec check $(CATALOGUE_SUITE) --tolerance 0
