#!/usr/bin/env bash
# A Slurm site behind sshd on 127.0.0.1:24222: the hosts ctl, login, c1 and c2, each with its own network, name and /tmp.
# ctl runs slurmctld and slurmdbd, and serves the files: it sees LAB_SSH_WORKDIR as this machine does, with no cache.
# Each start begins with an empty queue, accounting database and /tmp. site/etc holds Slurm's configuration.
# The verbs are described in sshd.sh, and `run` is on ctl. More verbs:
#   on HOST CMD     run CMD as root on that host
#   kill NODE       cut a compute node's power; its /tmp stays on disk, and Slurm notices within 30 s
#   revive NODE     boot it again
#   preempt NODE    take the whole node for a moment, with a job in the partition `urgent`
# LAB_INSTANCE=1..9 names a separate site on another port, for a test that disturbs it.
# LAB_MISS_SECONDS, read at the start, is how long a host believes that a shared file is missing. The default is NFS's 30.
source "$(dirname "$(realpath "$0")")/sshd.sh"
TREE=$STATE/tree # of every instance
use_instance
SSH_PORT=$((24222 + INSTANCE))
NAMESPACES+=(--net --ipc)
CLEAN_ENV+=("LAB_MISS_SECONDS=${LAB_MISS_SECONDS:-30}")
SECOND_USER=podteam # with the same key, for a team that has its own login
CONTROLLERS=(cpuset memory devices freezer cpuacct)
CGROUP=podferry-site-$(cksum <<<"$STATE" | cut -d' ' -f1)

install_tree() {
  lock_tree
  need_trixie_tree slurmctld slurmd slurmdbd slurm-client libpmix2t64 libpmi2-0t64 munge mariadb-server openssh-server \
    bindfs fuse3 bubblewrap busybox-static curl procps hostname iproute2 socat
  # With trixie's client library, 11.8.9, slurmdbd dies at its first query with error 5027.
  [[ -d $TREE/opt/connector/lib/mariadb ]] ||
    micromamba create -qy --no-deps -p "$TREE/opt/connector" -c conda-forge mariadb-connector-c=3.4.8 >>"$STATE/install.log"
  exec 6>&-
}

prepare() {
  [[ -d /sys/fs/cgroup/freezer ]] || die "this machine has no cgroup v1 controllers, which Slurm needs where there is no systemd"
  install_tree
  "$HERE/images.sh" files
  prepare_login
  sed -i "s/^AllowUsers .*/& $SECOND_USER/" "$STATE/sshd_config"
  install -d -m 700 -o 61000 -g 61000 "$STATE/second-work"
  after_down
  make_cgroups
  exec 8</proc/self/ns/net # inherited by start, as its way back to this machine's loopback
}

# Below those of the caller, so that its limits hold.
make_cgroups() {
  local name dir
  for name in "${CONTROLLERS[@]}"; do
    dir=$(realpath -m "/sys/fs/cgroup/$name/$(sed -En "s/^[0-9]+:([a-z]+,)*$name(,[a-z]+)*://p" /proc/self/cgroup)/$CGROUP")
    mkdir -p "$dir"
    echo "$dir" >>"$STATE/cgroups"
    [[ $name == cpuset ]] || continue
    cat "$dir/../cpuset.cpus" >"$dir/cpuset.cpus"
    cat "$dir/../cpuset.mems" >"$dir/cpuset.mems"
    echo 1 >"$dir/cgroup.clone_children"
  done
}

remove_cgroups() {
  local dir
  while read -r dir; do [[ ! -d $dir ]] || find "$dir" -depth -type d -delete 2>/dev/null || return; done <"$STATE/cgroups"
}

after_down() {
  [[ -f $STATE/cgroups ]] || return 0
  retry 30 remove_cgroups || die "the cgroups in $STATE/cgroups are still in use"
  rm "$STATE/cgroups"
}

# What this copy of the site changes in the tree.
configure() { # ROOT
  chroot "$1" groupadd --gid "$(id -g "$LAB_USER")" "$LAB_USER"
  chroot "$1" useradd --uid "$(id -u "$LAB_USER")" --gid "$LAB_USER" -m -s /bin/bash --password '*' "$LAB_USER"
  chroot "$1" useradd --uid 61000 --user-group -m -s /bin/bash --password '*' "$SECOND_USER"
  install -m 644 "$HERE"/site/etc/{slurm,cgroup,gres}.conf "$1/etc/slurm/"
  install -m 600 "$HERE/site/etc/slurmdbd.conf" "$1/etc/slurm/"
  install -m 644 "$HERE/site/etc/hosts" "$1/etc/"
  install "$HERE/site/host.sh" "$1/usr/local/bin/site-host"
  install "$HERE/site/controller.sh" "$1/usr/local/bin/site-controller"
  declare -p STATE LAB_USER SECOND_USER LAB_MISS_SECONDS SSH_PORT CONTROLLERS >"$1/etc/site"
  declare -f retry >>"$1/etc/site"
  ln -s "$APPTAINER" "$1/usr/local/bin/"
  echo user_allow_other >"$1/etc/fuse.conf"
  : >"$1/etc/resolv.conf"
  touch "$1/etc/localtime" # Apptainer binds it
}

make_devices() { # DIRECTORY
  local device name major minor
  mount -t tmpfs -o mode=755 lab "$1"
  for device in null:1:3 zero:1:5 full:1:7 random:1:8 urandom:1:9 tty:5:0 fuse:10:229 gpu0:240:0 gpu1:240:1; do
    IFS=: read -r name major minor <<<"$device"
    mknod -m 666 "$1/$name" c "$major" "$minor"
  done
  install -d -m 1777 "$1"/{pts,shm}
  mount -t devpts -o newinstance,ptmxmode=666,gid=5,mode=620 devpts "$1/pts"
  ln -s pts/ptmx /proc/self/fd "$1/"
  ln -s fd/0 "$1/stdin" && ln -s fd/1 "$1/stdout" && ln -s fd/2 "$1/stderr"
}

start() {
  local disks=$STATE/disks root=/run/root
  rm -rf --one-file-system "$disks" "$STATE/logs" # nothing is mounted there yet
  install -d -m 700 "$disks"
  mkdir "$disks"/{changes,overlay} "$STATE/logs" $root
  mount -t overlay -o "lowerdir=$TREE,upperdir=$disks/changes,workdir=$disks/overlay" lab $root
  configure $root
  mkdir -p "$root$STATE" "$root$LAB_DIR/images" $root/{old,var/log/site}
  mount --bind "$STATE" "$root$STATE"
  mount --bind "$STATE/logs" $root/var/log/site
  mount --bind -o ro "$LAB_DIR/images" "$root$LAB_DIR/images"
  mount --rbind /sys $root/sys
  mount -t proc proc $root/proc
  mount -t tmpfs -o mode=755 lab $root/run
  make_devices $root/dev
  # Not chroot: the kernel refuses user namespaces there, and the launchers need them.
  cd $root
  pivot_root . old
  cd /
  umount --lazy /old
  mount --make-shared "$STATE" # so that what ctl mounts in the work directory reaches every host
  hash -r
  site-controller 8<&-
}

ready() { local states; states=$(login sinfo -h -o %T) && [[ $states != *unknown* ]]; }

print_env() {
  login_env
  exports LAB_SITE_DISKS "$STATE/disks" LAB_SECOND_USER $SECOND_USER LAB_SECOND_WORKDIR "$STATE/second-work"
}

case ${1:-} in
  on) main run site-host enter "${@:2}" ;;
  kill) main run site-host power-off "${@:2}" ;;
  revive) main run site-host revive "${@:2}" ;;
  preempt) main run srun --quiet --partition=urgent --exclusive --chdir=/ --nodelist="${2:?name a node}" true ;;
  *) main "$@" ;;
esac
