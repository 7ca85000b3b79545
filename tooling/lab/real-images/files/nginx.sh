#!/bin/sh
# nginx reads no variables, so NGINX_PORT is written into its config. It drops its workers to www-data itself.
set -eu
if [ "${1:-}" = nginx ]; then
  echo "listen $NGINX_PORT;" >/etc/nginx/listen.conf
  chown -R www-data:www-data /var/lib/nginx
fi
exec "$@"
