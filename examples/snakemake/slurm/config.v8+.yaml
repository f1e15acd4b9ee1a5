# The profile for Snakemake 8 and later, which choose this file over config.yaml. They need the
# package snakemake-executor-plugin-cluster-generic. Add your site's --partition and --account.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  mkdir -p results/logs &&
  sbatch --parsable --job-name {rule} --cpus-per-task {threads} --mem {resources.mem_mb}
  --time {resources.runtime} --output results/logs/slurm-%j.log
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: scancel
default-resources:
  - runtime=60
jobs: 100
latency-wait: 30
# A job that fails is tried once more, with twice the memory.
retries: 1
