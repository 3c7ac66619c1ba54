---
mariadb_files: [/etc/mysql/accounts.sql, /etc/mysql/mariadb.conf.d/90-openstack.cnf]
