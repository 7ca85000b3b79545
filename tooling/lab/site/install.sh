# Sourced by site.sh: the Debian trixie tree that the hosts of every copy of the site boot from.
TREE=$LAB_DIR/site/tree
PACKAGES=(slurmctld slurmd slurmdbd slurm-client libpmix2t64 libpmi2-0t64 munge mariadb-server openssh-server bindfs fuse3
  bubblewrap busybox-static curl procps hostname iproute2 socat)

make_tree() {
  need mmdebstrap
  local mirror new
  retry 60 apt-get -qq update
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Created-By: Packages' 'Label: Debian' | sed -n 1p)
  new=$(mktemp -d "$TREE.XXXX")
  chmod 755 "$new"
  unshare --mount --pid --fork --mount-proc mmdebstrap --variant=apt --dpkgopt=force-unsafe-io \
    --include="${PACKAGES[*]}" trixie "$new" "$mirror" &>>"$STATE/install.log" || die "mmdebstrap failed; see $STATE/install.log"
  # With trixie's client library, 11.8.9, slurmdbd dies at its first query with error 5027.
  micromamba create -qy --no-deps -p "$new/opt/connector" -c conda-forge mariadb-connector-c=3.4.8 >>"$STATE/install.log"
  mv "$new" "$TREE"
}

install_tree() (
  mkdir -p "$LAB_DIR/site"
  exec 6>"$TREE.lock" && flock 6
  [[ -d $TREE ]] || make_tree
)
