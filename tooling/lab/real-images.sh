#!/usr/bin/env bash
# Builds the layers of the real images into LAB_DIR/images/real, for `images.sh real`.
# A layer is built again only when its recipe in real-images/layers, or the base's, has changed.
source "$(dirname "$(realpath "$0")")/sshd.sh"
STATE=$LAB_DIR/images/real
RECIPES=$HERE/real-images/layers

# For recipes: runs the script on stdin in the Debian base, and leaves what it changed in $TREE.
in_base() {
  local root=$TREE.root
  mkdir "$root" "$TREE.work"
  mount -t overlay -o "lowerdir=$STATE/debian.base,upperdir=$TREE,workdir=$TREE.work,redirect_dir=off,metacopy=off" lab "$root"
  mount -t proc proc "$root/proc"
  mount -t tmpfs -o mode=755 lab "$root/dev"
  local name
  for name in null zero random urandom; do cp -a "/dev/$name" "$root/dev/"; done
  for name in hosts resolv.conf; do mount --bind -o ro "/etc/$name" "$root/etc/$name"; done
  chroot "$root" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive sh -euc "$(cat)
    rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb" </dev/null
  umount -R "$root"
  # An overlay marks a removed file with a device, and a layer with a name.
  find "$TREE" -type c -execdir sh -c 'rm "$1" && touch ".wh.${1#./}"' sh {} \;
}

build_layer() {
  local name=$1 key
  key=$(cat "$RECIPES/debian.sh" "$RECIPES/$name".* | sha256sum)
  [[ $(cat "$STATE/$name.key" 2>/dev/null) != "$key" ]] || return 0
  echo "building the layer $name" >&2
  export TREE=$STATE/$name.tree
  rm -rf --one-file-system "$STATE/$name".*
  mkdir "$TREE"
  # The recipe's mounts and processes end with these namespaces, so the tree is then safe to remove.
  unshare --mount --pid --fork --kill-child --mount-proc "$SELF" recipe "$name" &>"$STATE/$name.log" 9>&- ||
    die "the layer $name failed"$'\n'"$(tail -n 20 "$STATE/$name.log")"
  (cd "$TREE" && ls -A | tar --numeric-owner --sort=name -cf "$STATE/$name.tar" -T -)
  sha256sum "$STATE/$name.tar" | cut -d' ' -f1 >"$STATE/$name.sha256"
  gzip -n -3 "$STATE/$name.tar"
  [[ $name != debian ]] || mv "$TREE" "$STATE/debian.base"
  rm -rf --one-file-system "$TREE" "$TREE".*
  echo "$key" >"$STATE/$name.key"
}

case ${1:-} in
  recipe) source "$RECIPES/$2.sh" ;;
  build)
    lock
    need mmdebstrap debian-archive-keyring gcc libc6-dev
    for layer in debian repository postgres redis nginx notebook static conda dask all-reduce; do build_layer $layer; done
    ;;
  *) die "usage: images.sh real" ;;
esac
