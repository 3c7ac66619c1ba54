---
nova_cells_table: "{{ nova_cells_listed_again.stdout | default(nova_cells_listed.stdout) }}"
# The columns are the cell, its UUID and the host.
nova_cells_found: "{{ dict(nova_cells_table | regex_findall('(\\S+) +\\| +[0-9a-f-]{36} +\\| +(\\S+)') | map('reverse')) }}"
