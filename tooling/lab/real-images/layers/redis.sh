in_base <<'END'
groupadd --system --gid 999 redis
useradd --system --uid 999 --gid redis --home-dir /data redis
apt-get update
apt-get -y install redis-server
install -d -o redis -g redis /data
END
