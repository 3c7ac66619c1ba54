---
mariadb_address: ""
mariadb_clients: []
