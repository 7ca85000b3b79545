in_base <<'END'
apt-get update
apt-get -y install tini
useradd --uid 1000 --gid users --create-home --shell /bin/bash analyst
chmod 750 /home/analyst
install -d -m 2770 -o analyst -g users /home/analyst/work
END
