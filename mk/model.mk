# `actprec model`: its packages, the proof that its tests notice a wrong bound, its benchmark and its report.

# OpenBLAS is loaded when it is needed, so nothing links it.
BUILD_PACKAGES += libopenblas0-pthread
ifneq ($(filter test-arm,$(MAKECMDGOALS)),)
BUILD_PACKAGES += libopenblas0-pthread:arm64
endif
