# The base of every image but lab/static: a minimal Debian with apt.
mmdebstrap --mode=root --variant=minbase --aptopt='APT::Install-Recommends "false"' \
  --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt=force-unsafe-io \
  bookworm "$TREE" http://deb.debian.org/debian
find "$TREE/dev" -mindepth 1 -delete
# These were copied from this machine, and a runtime supplies them.
for name in hostname hosts resolv.conf; do rm -f "$TREE/etc/$name" && touch "$TREE/etc/$name"; done
printf '%s\n' '#!/bin/sh' 'exit 101' >"$TREE/usr/sbin/policy-rc.d"
chmod 755 "$TREE/usr/sbin/policy-rc.d"
