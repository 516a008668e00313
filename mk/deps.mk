# `make deps` installs the Debian packages that are missing, and that the other goals on its command line need.

PACKAGES = gcc libc6-dev libmpfr-dev libgmp-dev libjansson-dev libzip-dev gnuplot-nox
# `actprec model` loads OpenBLAS when it runs, so nothing links it.
PACKAGES += libopenblas0-pthread
# Alone, `make deps` prepares for anything.
ifneq ($(filter-out all demo install,$(or $(filter-out deps,$(MAKECMDGOALS)),test)),)
PACKAGES += g++ pkg-config libcmocka-dev python3 python3-numpy python3-venv parallel clang clang-format clang-tidy \
	dpkg-dev groff-base libsimde-dev
endif
ifneq ($(filter fuzz%,$(MAKECMDGOALS)),)
PACKAGES += libclang-rt-dev
endif
ifneq ($(filter test-arm,$(MAKECMDGOALS)),)
PACKAGES += gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user \
	$(addsuffix :arm64,libmpfr-dev libgmp-dev libjansson-dev libzip-dev libcmocka-dev libopenblas0-pthread)
endif
ifneq ($(filter test-musl,$(MAKECMDGOALS)),)
PACKAGES += musl-tools autoconf automake libtool m4 cmake
endif

.PHONY: deps
deps: ## install the Debian packages that the other goals need
	@missing=; for package in $(PACKAGES); do \
	    case $$package in *:*) name=$$package ;; *) name=$$package:$$(dpkg --print-architecture) ;; esac; \
	    dpkg-query -W -f='$${Status}\n' $$name $$package:all 2>/dev/null | grep -q 'ok installed' || \
	        missing="$$missing $$package"; \
	done; \
	if [ -n "$$missing" ]; then \
	    echo "Installing:$$missing"; \
	    as_root=; [ "$$(id -u)" = 0 ] || as_root=sudo; \
	    case "$$missing" in *:arm64*) $$as_root dpkg --add-architecture arm64 ;; esac; \
	    $$as_root apt-get update -qq && \
	    $$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; \
	fi
