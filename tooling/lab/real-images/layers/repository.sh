# An apt repository inside the image, as its only source. lab-service needs hello, and installs as a daemon's package does.
in_base <<'END'
mkdir -p /srv/apt /tmp/package/DEBIAN /tmp/package/usr/share/lab-service
cd /tmp/package
cat >DEBIAN/control <<EOT
Package: lab-service
Version: 1.0
Architecture: all
Depends: hello, passwd
Maintainer: podferry <lab@podferry.invalid>
Description: adds a system user and gives it a directory
EOT
cat >DEBIAN/postinst <<EOT
#!/bin/sh -e
useradd --system --uid 321 --user-group --home-dir /var/lib/lab-service lab-service
install -d -m 750 -o lab-service -g lab-service /var/lib/lab-service
su lab-service -s /bin/sh -c 'id -un >/var/lib/lab-service/made-by'
EOT
chmod 755 DEBIAN/postinst
echo 'for the adm group' >usr/share/lab-service/notes
chgrp adm usr/share/lab-service/notes
cd /srv/apt
dpkg-deb --build /tmp/package lab-service.deb
rm -r /tmp/package
apt-get update
apt-get download hello
for deb in *.deb; do
  dpkg-deb --field "$deb"
  printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$deb" "$(stat -c %s "$deb")" "$(sha256sum <"$deb" | cut -d' ' -f1)"
done >Packages
echo 'deb [trusted=yes] file:/srv/apt ./' >/etc/apt/sources.list
END
