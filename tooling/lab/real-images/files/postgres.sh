#!/bin/bash
# Makes the database on the first start, from the POSTGRES_ variables and /docker-entrypoint-initdb.d.
set -euo pipefail
shopt -s nullglob
[[ ${1:-} != -* ]] || set -- postgres "$@"
[[ ${1:-} == postgres ]] || exec "$@"

mkdir -p "$PGDATA"
if (($(id -u) == 0)); then
  chown -R postgres:postgres "$PGDATA" /run/postgresql
  exec gosu postgres "$0" "$@"
fi
chmod 700 "$PGDATA"

create_database() {
  local user=${POSTGRES_USER:-postgres} seed
  local database=${POSTGRES_DB:-$user}
  local sql=(psql --no-psqlrc --set ON_ERROR_STOP=1 --username "$user")
  [[ -z ${POSTGRES_PASSWORD_FILE:-} ]] || POSTGRES_PASSWORD=$(<"$POSTGRES_PASSWORD_FILE")
  : "${POSTGRES_PASSWORD:?a new database needs a password}"
  initdb --username "$user" --pwfile <(echo "$POSTGRES_PASSWORD") ${POSTGRES_INITDB_ARGS:-}
  echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
  echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"
  # Only on its socket, so that a probe over TCP cannot pass before the data is in.
  pg_ctl start --wait --options "-c listen_addresses=''"
  [[ $database == postgres ]] || createdb --username "$user" "$database"
  for seed in /docker-entrypoint-initdb.d/*; do
    case $seed in
      *.sql) "${sql[@]}" --dbname "$database" --file "$seed" ;;
      *.sql.gz) zcat "$seed" | "${sql[@]}" --dbname "$database" ;;
      *.sh) if [[ -x $seed ]]; then "$seed"; else source "$seed"; fi ;;
    esac
  done
  pg_ctl stop --wait --mode fast
}

[[ -s $PGDATA/PG_VERSION ]] || create_database
exec "$@"
