.PHONY: bench

bench: all ## time every program beside cat and its peers (BENCH_FLAGS=--help says more)
	$(PYTHON) tests/bench/bench.py --bin $(BIN) --scanpy '$(SCANPY_PYTHON)' $(BENCH_FLAGS)
