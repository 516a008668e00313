# Random PyTorch and Triton programs, run by PyTorch and read by actprec. `make test` does the same for C.

TORCH_PYTHON ?= python3
TORCH_TESTS += test-torch-code

.PHONY: test-torch-code
test-torch-code: $(PROGRAM) ## compare pasted code with PyTorch, on random programs
	ACTPREC=$(abspath $(PROGRAM)) PYTHONPATH=tests/support PYTHONDONTWRITEBYTECODE=1 $(TORCH_PYTHON) tests/syntax/torch_programs.py

verify: tests/syntax/test_c_programs.py
