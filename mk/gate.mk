# `make gate` fails if any activation of the catalogue has become worse in a narrow format.
# After a change that is meant, `make gate-update` rewrites the baseline, and its diff shows what moved.

CATALOGUE_SUITE := tests/gate/catalogue.json

.PHONY: gate gate-update
gate: $(PROGRAM) ## check the catalogue against its committed baseline
	$(PROGRAM) check $(CATALOGUE_SUITE) --junit $(BUILD)/gate.xml

gate-update: $(PROGRAM) ## rewrite that baseline
	$(PROGRAM) check $(CATALOGUE_SUITE) --update
