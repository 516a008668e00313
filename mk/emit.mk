TORCH_TESTS += test-emitted-torch

.PHONY: test-emitted-torch
test-emitted-torch: $(PROGRAM) ## run the code of --emit torch in PyTorch, forward and backward
	ACTPREC=$(abspath $(PROGRAM)) PYTHONPATH=tests/support PYTHONDONTWRITEBYTECODE=1 $(TORCH_PYTHON) tests/torch/check_emit.py
