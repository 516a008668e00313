# The test of ball arithmetic must fail when the bounds of any one of its parts are a thousandth of what they are.

WEAK_BALLS := $(addprefix $(BUILD)/tests/exact/weak_,loops_portable sine exponential functions)

.PHONY: weak-balls
test: weak-balls
verify: $(addprefix $(BUILD)/tests/exact/,test_balls.run test_normal_form.run test_fast_reference.run)

WEAKEN = $(call brief,CC) $(COMPILE) -D$(1)=0.001 -MMD -MP -c $< -o $@

$(filter-out %sine.o,$(WEAK_BALLS:%=%.o)): $(BUILD)/tests/exact/weak_%.o: src/reference/ball/%.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call WEAKEN,BALL_BOUND_FACTOR)

$(BUILD)/tests/exact/weak_sine.o: src/reference/ball/loops_portable.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call WEAKEN,SINE_BOUND_FACTOR)

$(WEAK_BALLS): %: $(BUILD)/tests/exact/test_balls.o %.o $(TEST_SUPPORT) $(PARTS)
	$(call brief,LINK) $(LINK_TEST)

weak-balls: $(WEAK_BALLS)
	@for weak in $^; do ACTPREC_SIMD=portable $$weak each_function_keeps_its_bound 2>&1 | grep -q 'outside the ball' || \
	    { echo "The bounds in $$weak are too small, and went unnoticed."; exit 1; }; done
	@echo 'Balls that are too small are noticed.'
