# The headers that --source compiles with a user's file are embedded in the program, as the table `wrapper_files`.

WRAPPER_FILES := $(sort $(wildcard src/external/wrapper/*))
OBJECTS += $(BUILD)/wrapper_files.o

$(BUILD)/wrapper_files.c: $(WRAPPER_FILES) mk/kernels.mk
	@mkdir -p $(@D)
	$(call brief,GEN) { echo '#include "external/wrapper_files.h"'; \
	  echo 'const struct wrapper_file wrapper_files[] = {'; \
	  for file in $(WRAPPER_FILES); do \
	      echo "{\"$${file##*/}\", (const char[]){"; od -An -v -tu1 $$file | sed 's/[0-9][0-9]*/&,/g'; echo '0}},'; \
	  done; \
	  echo '{0}};'; } > $@

$(BUILD)/wrapper_files.o: $(BUILD)/wrapper_files.c src/external/wrapper_files.h | $(AFTER_DEPS)
	$(call brief,CC) $(COMPILE) -c $< -o $@

# With more effort, it tries every intrinsic on every input.
verify: tests/cli/test_source.py
