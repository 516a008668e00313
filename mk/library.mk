# libactprec, shared and static. It is made of the objects that the program links, less those that src/api never reaches.

VERSION := $(shell sed -n 's/.*ACTPREC_RELEASE "\(.*\)"/\1/p' src/base/version.h)
# The number rises only if a caller built against an earlier header would break.
SONAME := libactprec.so.0
LIBRARY_LIBS := -lmpfr -lgmp -lm -ldl -pthread
LIBRARIES := $(BUILD)/libactprec.a $(BUILD)/libactprec.so
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

all: $(LIBRARIES)

# One object in which only the public names stay global, so that ours cannot clash with a caller's.
$(BUILD)/libactprec.o: $(filter $(BUILD)/src/api/%,$(OBJECTS)) $(PARTS)
	$(call brief,LINK) $(CC) -r -nostdlib $^ -o $@
	@$(OBJCOPY) --localize-hidden $@

$(BUILD)/libactprec.a: $(BUILD)/libactprec.o
	@rm -f $@
	$(call brief,AR) $(AR) qcs $@ $<

$(BUILD)/$(SONAME): $(BUILD)/libactprec.o
	$(call brief,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,--no-undefined -Wl,-soname,$(SONAME) $< $(LIBRARY_LIBS) -o $@

$(BUILD)/libactprec.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@
