#!/usr/bin/env bash
# Usage: unshare --net --uts one_node.sh FOLDER
# Runs a Slurm cluster of one node, on the loopback of a network of its own, until it is killed.
set -euo pipefail
folder=$1
hostname node
ip link set lo up
# Slurm resolves no name on a machine whose only address is 127.0.0.1.
ip address add 10.255.0.1/32 dev lo
mkdir "$folder"/{state,spool}
cat >"$folder/slurm.conf" <<EOF
ClusterName=test
SlurmctldHost=node(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0,max_array_tasks=4
MaxArraySize=100
MailProg=/bin/true
NodeName=node NodeAddr=127.0.0.1 CPUs=4 Features=fast State=UNKNOWN
PartitionName=tuning Nodes=node Default=YES State=UP
PartitionName=unlisted Nodes=node Hidden=YES State=UP
EOF
export SLURM_CONF=$folder/slurm.conf
slurmctld -D >"$folder/slurmctld.log" 2>&1 &
controller=$!
slurmd -D >"$folder/slurmd.log" 2>&1 &
node=$!
trap 'scancel --user=root; kill $controller $node; wait' EXIT
trap exit TERM
echo started
wait
