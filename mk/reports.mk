# The benchmark, and the pages of reports/. Those on real models need $(TORCH_PYTHON), and download the models.

TRIAL_FOLDER := $(BUILD)/activations
TRIAL_TEXT := /usr/share/common-licenses/GPL-3
REPORT_ENVIRONMENT := PYTHONPATH=reports PYTHONDONTWRITEBYTECODE=1

.PHONY: bench bench-sweeps bench-model bench-torch reports report-fix report-live report-real-activations report-models

# It takes a few minutes, on an idle machine. `make bench-sweeps ROWS=pairs` runs only the rows with that word.
bench: bench-sweeps bench-model ## measure speed and memory against plain loops

$(BUILD)/tests/bench/bench: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/bench/*.c)) $(PARTS)
	$(call brief,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

bench-sweeps: $(BUILD)/tests/bench/bench $(PROGRAM)
	$< $(PROGRAM) $(BUILD)/bench.f32 '$(ROWS)'

bench-torch: $(PROGRAM) ## measure `actprec tensor` against PyTorch, which $(TORCH_PYTHON) must have
	$(TORCH_PYTHON) tests/bench/against_torch.py $(PROGRAM) $(BUILD)/bench.f32

$(BUILD)/tests/model/bench: $(BUILD)/tests/model/bench.o $(BUILD)/tests/bench/loops.o $(PARTS)
	$(call brief,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

bench-model: $(BUILD)/tests/model/bench $(PROGRAM) ## measure `actprec model` on generated weights
	$< $(PROGRAM) $(BUILD)/bench-model

reports: $(PROGRAM) ## rebuild the reference results in reports/
	$(REPORT_ENVIRONMENT) python3 reports/catalogue.py $(PROGRAM) reports
	$(REPORT_ENVIRONMENT) python3 reports/choosing/write.py $(PROGRAM)

report-fix: $(PROGRAM) ## rebuild the report on repaired formulas
	$(REPORT_ENVIRONMENT) python3 reports/fix/write.py $(PROGRAM)

report-real-activations: $(PROGRAM) ## rebuild the trial on real tensors (needs PyTorch)
	$(TORCH_PYTHON) reports/real-activations/train.py $(TRIAL_TEXT) $(TRIAL_FOLDER)
	$(TORCH_PYTHON) reports/real-activations/capture.py $(TRIAL_TEXT) $(TRIAL_FOLDER)
	$(REPORT_ENVIRONMENT) $(TORCH_PYTHON) reports/real-activations/write.py $(PROGRAM) $(TRIAL_FOLDER)

report-models: $(PROGRAM) ## rebuild the report on real models (needs PyTorch, and downloads them)
	PYTHONPATH=reports $(TORCH_PYTHON) -B reports/models/write.py $(PROGRAM) $(BUILD)

report-live: $(PROGRAM) ## rebuild the report on watch and trial (needs PyTorch, and downloads four models)
	ACTPREC=$(abspath $(PROGRAM)) PYTHONPATH=python:reports $(TORCH_PYTHON) -B reports/live/write.py
