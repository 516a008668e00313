# The library, the installation, the Debian package and the Python wheel.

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

# `make install` and `make uninstall` take PREFIX and DESTDIR. `make deb` leaves a package for /usr in build/.
PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
SUMMARY := exhaustive precision checks of activation functions in narrow number formats
GENERATED := $(BUILD)/actprec.1 $(BUILD)/actprec.bash
MANUAL_PAGES := $(wildcard docs/*.md docs/internals/*.md)
INSTALLED = bin/actprec include/actprec/actprec.h lib/libactprec.a lib/libactprec.so lib/$(SONAME) \
	lib/libactprec.so.$(VERSION) lib/pkgconfig/actprec.pc share/man/man1/actprec.1 \
	share/bash-completion/completions/actprec share/doc/actprec/copyright $(MANUAL_PAGES:docs/%=share/doc/actprec/%)
# Only a real installation by root concerns the loader's cache.
REFRESH_LOADER = if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then PATH="$$PATH:/sbin" ldconfig || true; fi

.PHONY: install uninstall deb wheel

$(BUILD)/write-%: tools/manual/%.c $(PARTS)
	$(call brief,LINK) $(COMPILE) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/actprec.1: $(BUILD)/write-manual
	@$< > $@

$(BUILD)/actprec.bash: $(BUILD)/write-completion tools/manual/completion.bash
	@{ $< && cat tools/manual/completion.bash; } > $@

install deb tests/api/test_install.py: all $(GENERATED)

install: ## install under PREFIX
	install -D -m 755 $(PROGRAM) "$(ROOT)/bin/actprec"
	install -D -m 644 include/actprec/actprec.h "$(ROOT)/include/actprec/actprec.h"
	install -D -m 644 $(BUILD)/libactprec.a "$(ROOT)/lib/libactprec.a"
	install -D -m 644 $(BUILD)/$(SONAME) "$(ROOT)/lib/libactprec.so.$(VERSION)"
	ln -sf libactprec.so.$(VERSION) "$(ROOT)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(ROOT)/lib/libactprec.so"
	printf '%s\n' "prefix=$$(printf %s "$(PREFIX)" | sed 's/ /\\ /g')" 'libdir=$${prefix}/lib' \
	    'includedir=$${prefix}/include' '' 'Name: actprec' 'Description: $(SUMMARY)' 'Version: $(VERSION)' \
	    'Cflags: -I$${includedir}' 'Libs: -L$${libdir} -lactprec' 'Libs.private: $(LIBRARY_LIBS)' \
	    | install -D -m 644 /dev/stdin "$(ROOT)/lib/pkgconfig/actprec.pc"
	install -D -m 644 $(BUILD)/actprec.1 "$(ROOT)/share/man/man1/actprec.1"
	install -D -m 644 $(BUILD)/actprec.bash "$(ROOT)/share/bash-completion/completions/actprec"
	install -D -m 644 LICENSE "$(ROOT)/share/doc/actprec/copyright"
	for page in $(MANUAL_PAGES:docs/%=%); do install -D -m 644 docs/$$page "$(ROOT)/share/doc/actprec/$$page" || exit; done
	@$(REFRESH_LOADER)

uninstall: ## remove that installation
	rm -f $(INSTALLED:%="$(ROOT)/%")
	@rmdir "$(ROOT)/include/actprec" "$(ROOT)/share/doc/actprec/internals" "$(ROOT)/share/doc/actprec" 2>/dev/null || true
	@$(REFRESH_LOADER)

# The package is laid out in a temporary folder, so that `sudo make deb` leaves nothing that `make clean` cannot remove.
deb: ## make a Debian package
	stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && \
	$(MAKE) install DESTDIR="$$stage/debian/actprec" PREFIX=/usr && \
	sh mk/deb.sh "$$stage" '$(VERSION)' '$(SUMMARY)' $(BUILD)

wheel: $(PROGRAM) $(PYTHON_TOOLS)/installed ## make a Python wheel that needs no other library
	@PATH="$(abspath $(PYTHON_TOOLS))/bin:$$PATH" ACTPREC_BUILD=$(BUILD) MAKEFLAGS= python3 python/make_wheel.py $(BUILD)
