#!/bin/bash
# Runs inside the site, on ctl: the life of one host. Usage: site-host VERB HOST [CMD…]
set -euo pipefail
source /etc/site
VERB=$1 HOST=${2:?name a host}
PID_FILE=/run/hosts/$HOST

die() { echo "site: $*" >&2; exit 1; }
need_compute_node() { [[ $HOST == c[12] ]] || die "\"$HOST\" is no compute node: use c1 or c2"; }

set_up() {
  hostname "$HOST"
  install -d -m 1777 "$STATE/disks/$HOST"
  mount --bind "$STATE/disks/$HOST" /tmp
  mount -t tmpfs -o mode=1777 "$HOST" /dev/shm
  install -d -o munge /run/munge
  setpriv --reuid munge --regid munge --clear-groups munged --seed-file /run/munge/seed --log-file /run/munge/log
}

# A FUSE mount for each host gives it a cache of its own, and no inotify event, lock, socket or FIFO crosses to another.
# It runs as the user, since an NFS server grants root nothing more either.
mount_shared() { # SOURCE TARGET [USER]
  setpriv --reuid "${3:-$LAB_USER}" --regid "${3:-$LAB_USER}" --clear-groups \
    bindfs --multithreaded -o "nonempty,auto_cache,negative_timeout=$LAB_MISS_SECONDS,entry_timeout=0,attr_timeout=0" "$1" "$2"
}

# The host's first process.
boot() {
  local pid name
  read -r pid _ </proc/self/stat # still ctl's /proc
  echo "$pid" >"$PID_FILE"
  mount -t proc proc /proc
  mount -t sysfs sysfs /sys
  mount -t tmpfs -o mode=755 cgroup /sys/fs/cgroup
  for name in "${CONTROLLERS[@]}"; do mount --mkdir -t cgroup -o "$name" cgroup "/sys/fs/cgroup/$name"; done
  mount -t tmpfs -o mode=755 "$HOST" /run
  mkdir /run/{sshd,slurm-spool}
  set_up
  mount_shared "$STATE/home" "/home/$LAB_USER"
  mount_shared "$STATE/work" "$STATE/work"
  mount_shared "$STATE/second-work" "$STATE/second-work" "$SECOND_USER"
  [[ $HOST == login ]] || { retry 300 scontrol ping &>/dev/null && slurmd; }
  sleep infinity &
  wait # bash reaps orphans meanwhile
}

power_on() (
  while read -r dir; do
    mkdir -p "$dir/$HOST"
    echo $BASHPID >"$dir/$HOST/cgroup.procs"
  done <"$STATE/cgroups"
  ip link set "$HOST" up
  setsid -f env --default-signal nsenter "--net=/run/netns/$HOST" \
    unshare --fork --pid --mount --propagation slave --uts --ipc --cgroup site-host boot "$HOST" </dev/null &>>"/var/log/site/$HOST.boot"
)

power_off() {
  [[ -f $PID_FILE ]] || return 0
  local pid
  pid=$(<"$PID_FILE")
  rm "$PID_FILE"
  ip link set "$HOST" down # first, so that no peer hears a connection close
  kill -KILL "$pid"
  retry 60 test ! -d "/proc/$pid" || die "$HOST did not stop"
}

is_back() { [[ $(sinfo -h -N -n "$HOST" -o %T) != *@(down|\*)* ]]; }

revive() {
  [[ ! -f $PID_FILE ]] || return 0
  # A real boot takes long enough for Slurm to notice. After one of a second, it would think that the jobs still run.
  scontrol update "NodeName=$HOST" State=DOWN Reason="Not responding"
  power_on
  retry 120 is_back || die "$HOST did not come back; the logs are in $STATE/logs"
}

enter() {
  [[ $HOST != ctl ]] || exec "$@"
  [[ -f $PID_FILE ]] || die "no host \"$HOST\" is up: the hosts are ctl, login, c1 and c2"
  exec nsenter --target "$(<"$PID_FILE")" --pid --mount --uts --ipc --net "$@"
}

case $VERB in
  set-up) set_up ;;
  boot) boot ;;
  power-on) power_on ;;
  power-off) need_compute_node && power_off ;;
  revive) need_compute_node && revive ;;
  enter) enter "${@:3}" ;;
esac
