# A Snakemake 7 profile for Slurm. Add your site's --partition and --account to sbatch.
cluster: >-
  mkdir -p results/logs &&
  sbatch --parsable --job-name {rule} --cpus-per-task {threads} --mem {resources.mem_mb}
  --time {resources.runtime} --output results/logs/slurm-%j.log
cluster-status: status.sh
cluster-cancel: scancel
default-resources:
  - runtime=60
jobs: 100
latency-wait: 30
# A job that fails is tried once more, with twice the memory.
retries: 1
