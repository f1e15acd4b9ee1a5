.PHONY: cluster-check

cluster-check: all ## run the Snakemake workflow on a private one-node Slurm (as root)
	tests/cluster/with-slurm.sh env $(PYTEST) tests/pipeline/test_workflows.py -k slurm
