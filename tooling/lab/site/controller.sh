#!/bin/bash
# Runs inside the site, and starts it: ctl itself, the network, the other hosts, and the two ways in and out.
set -euo pipefail
source /etc/site
HOSTS=(login c1 c2)
MACHINE=(nsenter --net=/proc/1/fd/8)

address_of() { awk -v host="$1" '$2 == host { print $1 "/24" }' /etc/hosts; }

start_network() {
  local host
  ip link set lo up
  ip link add br0 up type bridge
  ip addr add "$(address_of ctl)" dev br0
  for host in "${HOSTS[@]}"; do
    ip netns add "$host"
    ip link add "$host" up master br0 type veth peer name eth0 netns "$host"
    ip -n "$host" addr add "$(address_of "$host")" dev eth0
    for link in lo eth0; do ip -n "$host" link set $link up; done
  done
}

start_accounting() {
  local database=(--user=mysql --datadir=/tmp/database --innodb-flush-log-at-trx-commit=0 --innodb-log-file-size=16M)
  install -d -o mysql /run/mysqld /tmp/database
  mariadb-install-db "${database[@]}" --skip-test-db
  setsid -f mariadbd "${database[@]}" --skip-networking
  retry 120 mariadb -e 'select 1' &>/dev/null
  MYSQL_UNIX_PORT=/run/mysqld/mysqld.sock LD_LIBRARY_PATH=/opt/connector/lib/mariadb slurmdbd
  retry 120 sacctmgr -n list cluster &>/dev/null
  sacctmgr -i add cluster site
  sacctmgr -i add qos short MaxWall=10 MaxSubmitJobsPerUser=3 MaxJobsPerUser=2
  sacctmgr -i add qos capped MaxSubmitJobsPerAccount=2
  sacctmgr -i add account physics,biology,chemistry
  sacctmgr -i add user "$SECOND_USER" Account=chemistry
  sacctmgr -i add user "$LAB_USER" Account=physics,biology DefaultAccount=physics QOS=normal,short,capped DefaultQOS=normal
}

# The login node reaches this machine's registries, and the compute nodes reach nothing outside.
start_relays() {
  local port
  for port in {24500..24503}; do
    setsid -f nsenter --net=/run/netns/login socat "TCP-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr,nodelay" \
      "EXEC:${MACHINE[*]} socat - TCP\\:127.0.0.1\\:$port\\,nodelay,nofork"
  done
  setsid -f "${MACHINE[@]}" socat "TCP-LISTEN:$SSH_PORT,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=200" \
    "EXEC:site-host enter login /usr/sbin/sshd -i -f $STATE/sshd_config -E /var/log/site/sshd.log,nofork"
}

site-host set-up ctl
start_network
mkdir /run/hosts /run/slurm-state
for host in "${HOSTS[@]}"; do site-host power-on "$host"; done
start_accounting
slurmctld
start_relays
