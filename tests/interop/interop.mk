# Checks against the real tools. Point these at a Python with scanpy and an R with Seurat.
SCANPY_PYTHON ?= python3
RSCRIPT ?= Rscript

.PHONY: interop interop-speed

interop: all ## open what save writes in scanpy and Seurat (SCANPY_PYTHON, RSCRIPT)
	SCANPY_PYTHON='$(SCANPY_PYTHON)' RSCRIPT='$(RSCRIPT)' PYTHONPATH=tests/pipeline \
		$(PYTEST) tests/interop $(PYTEST_FLAGS)

interop-speed: all ## time load and save beside scanpy (SCANPY_PYTHON)
	$(SCANPY_PYTHON) tests/interop/speed.py --bin $(BIN) $(SPEED_FLAGS)
