# The build and the tests on other systems' libraries. Each target has a folder of its own under $(BUILD), and downloads
# what it needs; PORTABLE_GOALS are the goals that it makes there.

PORTABLE_GOALS ?= all run-tests
CONDA_LIBRARIES ?= $(BUILD)/conda-libraries
MUSL_LIBRARIES ?= $(BUILD)/musl-libraries
ZIG_TOOLS ?= $(BUILD)/zig-tools
ARM_BUILD := $(BUILD)/arm

.PHONY: test-avx512 test-arm test-posix test-conda test-musl check-macos

# The AVX-512 files are compiled again without those instructions, and the choice of loops is told that they can be run.
SIMDE_BUILD := $(BUILD)/simde
SIMDE_OBJECTS := $(patsubst %.c,$(SIMDE_BUILD)/%.o,$(filter %_avx512.c %/vector/lanes.c,$(SOURCES)))
SIMDE_TESTS := $(addprefix $(SIMDE_BUILD)/tests/,format/test_format exact/test_balls engine/test_agreement \
	engine/test_tensor_activator engine/test_rough_cast)

$(SIMDE_OBJECTS): $(SIMDE_BUILD)/%.o: %.c $(BUILD)/%.o tests/portability/simde/immintrin.h
	@mkdir -p $(@D)
	$(call brief,CC) $(filter-out $(ISA) $(WARNINGS),$(COMPILE)) -Wno-psabi -Itests/portability/simde -D__AVX512DQ__ \
	    '-D__builtin_cpu_supports(set)=!__builtin_strcmp(set, "avx512dq")' -c $< -o $@

$(SIMDE_BUILD)/actprec: $(BUILD)/src/cli/main.o $(SIMDE_OBJECTS) $(PARTS)
	$(call brief,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

test-avx512: $(SIMDE_BUILD)/actprec $(SIMDE_TESTS:%=%.run) ## run the AVX-512 loops on any x86-64 processor, through SIMDe
	$(TEST_ENVIRONMENT) ACTPREC=$(abspath $<) python3 tests/portability/same_bytes.py

$(SIMDE_TESTS:%=%.run): $(SIMDE_BUILD)/%.run: $(BUILD)/%.o $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c)) \
	    $(SIMDE_OBJECTS) $(PARTS)
	@mkdir -p $(@D)
	$(call brief,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $(@:.run=)
	$(@:.run=)

test-posix: | $(AFTER_DEPS) ## run the tests with the POSIX fallback of every Linux call
	ACTPREC_PLATFORM=posix $(MAKE) BUILD=$(BUILD)/posix CPPFLAGS=-DACTPREC_POSIX_ONLY $(PORTABLE_GOALS)

$(CONDA_LIBRARIES)/installed:
	micromamba create --quiet --yes --prefix $(abspath $(@D)) --channel conda-forge c-compiler cxx-compiler \
	    "sysroot_linux-$(subst x86_64,64,$(shell uname -m))=2.28" make pkg-config mpfr gmp jansson libzip libopenblas \
	    cmocka gnuplot python numpy
	@touch $@

test-conda: $(CONDA_LIBRARIES)/installed ## build against glibc 2.28 from conda-forge's packages, and run the tests
	MAKEFLAGS= ACTPREC_PLATFORM=conda micromamba run --prefix $(abspath $(CONDA_LIBRARIES)) \
	    make -s -j$$(nproc) BUILD=$(BUILD)/conda $(PORTABLE_GOALS)

$(MUSL_LIBRARIES)/lib/libcmocka.so: | $(AFTER_DEPS)
	sh tests/portability/musl_libraries.sh $(MUSL_LIBRARIES)

test-musl: $(MUSL_LIBRARIES)/lib/libcmocka.so ## build against musl, and run the tests
	ACTPREC_PLATFORM=musl $(MAKE) BUILD=$(BUILD)/musl CC=musl-gcc CPPFLAGS='-isystem $(abspath $(MUSL_LIBRARIES))/include' \
	    LDFLAGS='-L$(abspath $(MUSL_LIBRARIES))/lib -Wl,-rpath,$(abspath $(MUSL_LIBRARIES))/lib' $(PORTABLE_GOALS)

# Zig's compiler carries macOS's headers. Those of the other libraries are Debian's, apart from its C library's.
$(ZIG_TOOLS)/installed: | $(AFTER_DEPS)
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check ziglang
	mkdir -p $(@D)/headers
	cp $(wildcard $(addprefix /usr/include/,mpfr.h */gmp.h jansson*.h zip.h zipconf.h)) $(@D)/headers
	@touch $@

check-macos: $(ZIG_TOOLS)/installed ## compile, but not link, for macOS on Arm
	$(MAKE) BUILD=$(BUILD)/macos CC='$(ZIG_TOOLS)/bin/python -m ziglang cc -target aarch64-macos' \
	    CFLAGS='-O0 -Werror=implicit-function-declaration -Werror=unguarded-availability-new' \
	    CPPFLAGS='-isystem $(ZIG_TOOLS)/headers' $(OBJECTS:$(BUILD)/%=$(BUILD)/macos/%)

test-arm: | $(AFTER_DEPS) ## run the C tests and the gate on 64-bit Arm, under qemu-user
	$(MAKE) CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar BUILD=$(ARM_BUILD) EMULATOR=qemu-aarch64 \
	    $(ARM_BUILD)/actprec $(patsubst %.c,$(ARM_BUILD)/%.run,$(wildcard tests/*/test_*.c))
	qemu-aarch64 $(ARM_BUILD)/actprec check $(CATALOGUE_SUITE) --tolerance 0
