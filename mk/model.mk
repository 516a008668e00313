# `actprec model`: its packages, the proof that its tests notice a wrong bound, its benchmark and its report.

# OpenBLAS is loaded when it is needed, so nothing links it.
ifneq ($(filter-out deps,$(MAKECMDGOALS)),demo)
BUILD_PACKAGES += libopenblas0-pthread
endif
ifneq ($(filter test-arm,$(MAKECMDGOALS)),)
BUILD_PACKAGES += libopenblas0-pthread:arm64
endif

# The test of the bounds must fail when those of any one of these files are a tenth too small.
WEAK_MODEL_TESTS := $(addprefix $(BUILD)/tests/model/weak_,stages product sums out_bound eigenvalue tighten)

.PHONY: weak-model-bounds
test: weak-model-bounds
verify: $(BUILD)/tests/model/test_bounds.run

$(WEAK_MODEL_TESTS:%=%.o): $(BUILD)/tests/model/weak_%.o: src/analysis/model/%.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call brief,CC) $(COMPILE) -DBOUND_FACTOR=0.9 -MMD -MP -c $< -o $@

$(WEAK_MODEL_TESTS): %: %.o $(BUILD)/tests/model/test_bounds.o $(PARTS)
	$(call brief,LINK) $(LINK_TEST)

weak-model-bounds: $(WEAK_MODEL_TESTS)
	@for test in $^; do \
	    $$test 2>&1 | grep -q 'but the bound is' || { echo "$$test: bounds that are too small went unnoticed."; exit 1; }; \
	done
	@echo "A model's bounds that are too small are noticed."

.PHONY: bench-model test-model-types report-models
bench: bench-model
TORCH_TESTS += test-model-types

$(BUILD)/tests/model/bench: $(BUILD)/tests/model/bench.o $(BUILD)/tests/bench/loops.o $(PARTS)
	$(call brief,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

bench-model: $(BUILD)/tests/model/bench $(PROGRAM) ## measure `actprec model` on generated weights
	$< $(PROGRAM) $(BUILD)/bench-model

test-model-types: $(PROGRAM) ## check each model type against transformers (needs PyTorch)
	ACTPREC=$(abspath $(PROGRAM)) PYTHONPATH=tests/support:reports/models $(TORCH_PYTHON) -B tests/model/against_transformers.py

report-models: $(PROGRAM) ## rebuild the report on real models (needs PyTorch, and downloads them)
	PYTHONPATH=reports $(TORCH_PYTHON) -B reports/models/write.py $(PROGRAM) $(BUILD)
