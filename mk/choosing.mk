# `make reports` rebuilds reports/choosing.md. `make report-real-activations` rebuilds the trial on real tensors, which
# needs a Python with torch, transformers and safetensors. It trains two tiny models, and downloads two small ones.

TORCH_PYTHON ?= python3
TRIAL_FOLDER := $(BUILD)/activations
TRIAL_TEXT := /usr/share/common-licenses/GPL-3
REPORT_ENVIRONMENT := PYTHONPATH=reports PYTHONDONTWRITEBYTECODE=1

.PHONY: reports report-choosing report-real-activations
reports: report-choosing

report-choosing: $(PROGRAM)
	$(REPORT_ENVIRONMENT) python3 reports/choosing/write.py $(PROGRAM)

report-real-activations: $(PROGRAM) ## rebuild the trial on real tensors (needs PyTorch)
	$(TORCH_PYTHON) reports/real-activations/train.py $(TRIAL_TEXT) $(TRIAL_FOLDER)
	$(TORCH_PYTHON) reports/real-activations/capture.py $(TRIAL_TEXT) $(TRIAL_FOLDER)
	$(REPORT_ENVIRONMENT) $(TORCH_PYTHON) reports/real-activations/write.py $(PROGRAM) $(TRIAL_FOLDER)
