# `make reports` rebuilds reports/choosing.md. `make report-real-activations` rebuilds the trial on real models, which
# needs a Python with torch, transformers and safetensors, and downloads two models.

TORCH_PYTHON ?= python3
TRIAL_FOLDER := $(BUILD)/activations
REPORT_ENVIRONMENT := PYTHONPATH=reports PYTHONDONTWRITEBYTECODE=1

.PHONY: reports report-choosing report-real-activations
reports: report-choosing

report-choosing: $(PROGRAM)
	$(REPORT_ENVIRONMENT) python3 reports/choosing/write.py $(PROGRAM)

report-real-activations: $(PROGRAM) ## rebuild the trial on real models (needs PyTorch)
	$(TORCH_PYTHON) reports/real-activations/capture.py /usr/share/common-licenses/GPL-3 $(TRIAL_FOLDER)
	$(REPORT_ENVIRONMENT) $(TORCH_PYTHON) reports/real-activations/write.py $(PROGRAM) $(TRIAL_FOLDER)
