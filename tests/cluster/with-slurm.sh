#!/bin/bash
# Runs a command beside a one-node Slurm cluster of its own. The cluster lives in new namespaces:
# it has only a loopback interface, and its daemons end with the command. Needs root.
set -euo pipefail

if ((EUID != 0)); then
    echo "with-slurm.sh: run this as root: it makes namespaces and starts slurmd" >&2
    exit 1
elif (($$ != 1)); then
    exec unshare --net --uts --pid --mount-proc --fork --kill-child "$0" "$@"
fi

hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # getaddrinfo takes 127.0.0.1 alone to mean no IPv4

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
chmod 755 "$home"
mungekey --create --keyfile "$home/munge.key"
munged --force --key-file "$home/munge.key" --socket "$home/munge" --pid-file "$home/munge.pid" \
    --log-file "$home/munge.log" --seed-file "$home/munge.seed"

export SLURM_CONF=$home/slurm.conf CELLPIPE_TEST_SLURM=1
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$home/munge
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
SlurmctldLogFile=$home/slurmctld.log
SlurmdLogFile=$home/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=test Nodes=localhost Default=YES State=UP
END
slurmctld
slurmd
for _ in {1..60}; do
    if [[ $(sinfo --noheader --format %T) == idle ]]; then
        "$@"
        exit
    fi
    sleep 0.5
done
tail "$home"/*.log >&2
exit 1
