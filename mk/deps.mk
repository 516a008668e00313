# `make deps` installs the Debian packages that are missing.

PACKAGES := gcc g++ libc6-dev pkg-config libmpfr-dev libgmp-dev libjansson-dev libzip-dev gnuplot-nox \
	libcmocka-dev python3 parallel clang clang-format clang-tidy dpkg-dev groff-base

# With `deps` on the command line, nothing is compiled before it ends, even under -j.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

.PHONY: deps
deps:
	@missing=; for package in $(PACKAGES); do \
	    dpkg-query -W -f='$${Status}\n' $$package 2>/dev/null | grep -q 'ok installed' || missing="$$missing $$package"; \
	done; \
	if [ -n "$$missing" ]; then \
	    echo "Installing:$$missing"; \
	    as_root=; [ "$$(id -u)" = 0 ] || as_root=sudo; \
	    $$as_root apt-get update -qq && \
	    $$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; \
	fi
