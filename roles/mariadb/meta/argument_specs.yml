---
argument_specs:
  main:
    short_description: Run MariaDB, with databases and their accounts
    options:
      mariadb_address: {type: str, default: "", description: An address to listen on beside loopback.}
      mariadb_clients: {type: list, elements: str, default: [], description: Addresses that may log in there.}
      mariadb_accounts: {type: dict, required: true, no_log: true, description: Each account's password.}
      mariadb_databases: {type: dict, required: true, description: Each database's account.}
