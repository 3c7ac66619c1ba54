---
argument_specs:
  main:
    short_description: Run MariaDB on loopback, with databases and their accounts
    options:
      mariadb_accounts: {type: dict, required: true, no_log: true, description: Each account's password.}
      mariadb_databases: {type: dict, required: true, description: Each database's account.}
