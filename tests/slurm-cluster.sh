#!/bin/bash
# A real two-node SLURM cluster on this machine, in a network namespace of its own that has loopback alone.
# It needs root, and Debian's slurmctld, slurmd, slurm-client, slurm-wlm-basic-plugins, munge and iproute2;
# `twin` needs slurmdbd and mariadb-server-core too.
#
#   tests/slurm-cluster.sh start /tmp/cluster [LINE...]  each node claims 16 CPUs; each LINE is added to slurm.conf
#   tests/slurm-cluster.sh twin /tmp/cluster             adds a database and the cluster `twin`, for --clusters
#   tests/slurm-cluster.sh run /tmp/cluster squeue       every client runs through this; `bash` gives a shell
#   tests/slurm-cluster.sh stop /tmp/cluster
#
# The folder's path must be short and free of spaces, and others must be able to enter the folders above it.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [[ $# -lt 2 || ! $1 =~ ^(start|twin|run|stop)$ ]]; then
    sed -n '2,11s/^# \?//p' "$0" >&2
    exit 2
fi
state=$(realpath -m "$2")
namespace=hololex-$(cksum <<<"$state" | cut -d' ' -f1)
export SLURM_CONF=$state/slurm.conf OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Open MPI passes over loopback unless told, and the two nodes must not share memory.
export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_btl=self,tcp OMPI_MCA_pml=ob1

inside() {
    ip netns exec "$namespace" "$@"
}

configure() {
    local megabytes node
    megabytes=$(awk '/^MemTotal:/ { print int($2 / 1024) }' /proc/meminfo)
    {
        printf '%s\n' ClusterName=hololex SlurmUser=root 'SlurmctldHost=localhost(127.0.0.1)' MailProg=/bin/true \
            AuthType=auth/munge "AuthInfo=socket=$state/munge.sock" CommunicationParameters=NoInAddrAny,NoCtldInAddrAny \
            "StateSaveLocation=$state/controller" "SlurmctldPidFile=$state/controller.pid" \
            "SlurmctldLogFile=$state/controller.log" "SlurmdSpoolDir=$state/%n" "TmpFS=$state/%n/tmp" \
            "SlurmdPidFile=$state/%n.pid" "SlurmdLogFile=$state/%n.log" SlurmdParameters=config_overrides \
            ProctrackType=proctrack/linuxproc TaskPlugin=task/none SelectType=select/cons_tres \
            SelectTypeParameters=CR_Core ReturnToService=2 MinJobAge=86400 \
            SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
        for node in 1 2; do
            mkdir -p "$state/n$node/tmp"
            echo "NodeName=n$node NodeHostname=localhost NodeAddr=127.0.0.1 Port=1681$node CPUs=16 RealMemory=$megabytes"
        done
        echo PartitionName=main Nodes=n1,n2 Default=YES MaxTime=INFINITE State=UP
        printf '%s\n' "$@"
    } >"$SLURM_CONF"
    echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf"
}

start() {
    for program in ip mungekey munged slurmctld slurmd sinfo; do
        command -v "$program" >/dev/null || { echo "$program is not installed" >&2 && exit 1; }
    done
    ip netns add "$namespace"
    trap stop EXIT
    ip -n "$namespace" link set lo up
    # With 127.0.0.1 as its only address, the resolver takes the machine to have no IPv4.
    ip -n "$namespace" address add 127.0.0.2/8 dev lo
    mkdir -p "$state/controller"
    chmod 755 "$state"
    configure "$@"
    mungekey --create --force --keyfile="$state/munge.key"
    inside munged --socket="$state/munge.sock" --key-file="$state/munge.key" --pid-file="$state/munge.pid" \
        --log-file="$state/munge.log" --seed-file="$state/munge.seed" --origin=127.0.0.1
    inside slurmctld -c
    inside slurmd -N n1
    inside slurmd -N n2
    await '2 idle' sinfo --noheader --format='%D %t'
    trap - EXIT
}

# The twin is a controller without running nodes, so its jobs stay in its queue.
twin() {
    mkdir -p "$state/database" "$state/twin"
    # Without its tables of users, the server needs no installation.
    inside mariadbd --no-defaults --user=root --datadir="$state/database" --socket="$state/database.sock" \
        --bind-address=127.0.0.1 --skip-grant-tables --innodb-log-file-size=8M &>"$state/database.log" &
    await 'ready for connections' cat "$state/database.log"
    install -m 600 /dev/stdin "$state/slurmdbd.conf" <<END
AuthInfo=socket=$state/munge.sock
DbdHost=localhost
PidFile=$state/dbd.pid
LogFile=$state/dbd.log
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
END
    inside slurmdbd
    printf '%s\n' AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=127.0.0.1 \
        "AccountingStoragePass=$state/munge.sock" >>"$SLURM_CONF"
    await 'Cluster' sacctmgr list clusters
    sed "s/^ClusterName=.*/ClusterName=twin\nSlurmctldPort=6827/; s|$state/controller|$state/twin|; s/Port=1681/Port=1682/" \
        "$SLURM_CONF" >"$state/twin.conf"
    inside slurmctld -c -f "$state/twin.conf"
    inside scontrol shutdown slurmctld
    await DOWN scontrol ping
    inside slurmctld
    await main sinfo --clusters=twin
    await main sinfo --clusters=hololex
}

# await TEXT COMMAND...: repeats a command until it prints that text.
await() {
    local deadline=$((SECONDS + 60))
    until [[ $(inside "${@:2}" 2>/dev/null) == *"$1"* ]]; do
        ((SECONDS < deadline)) || { tail "$state"/*.log >&2 && exit 1; }
        sleep 0.1
    done
}

# Whatever is in the namespace was started through this script.
stop() {
    local processes
    while processes=$(ip netns pids "$namespace") && [[ $processes ]]; do
        xargs kill -KILL <<<"$processes" 2>/dev/null || true
        sleep 0.1
    done
    ip netns delete "$namespace"
}

case $1 in
    start) start "${@:3}" ;;
    twin) twin ;;
    run) exec ip netns exec "$namespace" "${@:3}" ;;
    stop) stop ;;
esac
