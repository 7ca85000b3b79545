in_base <<'END'
apt-get update
apt-get -y install nginx
rm /etc/nginx/sites-enabled/default
ln -sf /dev/stdout /var/log/nginx/access.log
ln -sf /dev/stderr /var/log/nginx/error.log
echo 'Welcome to the lab' >/var/www/html/index.html
END
