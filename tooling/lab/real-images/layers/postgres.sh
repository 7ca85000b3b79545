in_base <<'END'
groupadd --system --gid 999 postgres
useradd --system --uid 999 --gid postgres --home-dir /var/lib/postgresql --shell /bin/bash postgres
apt-get update
apt-get -y install gosu postgresql-common
echo 'create_main_cluster = false' >>/etc/postgresql-common/createcluster.conf
apt-get -y install postgresql-15
install -d -m 700 -o postgres -g postgres /var/lib/postgresql/data
install -d -m 2775 -o postgres -g postgres /run/postgresql
mkdir /docker-entrypoint-initdb.d
END
