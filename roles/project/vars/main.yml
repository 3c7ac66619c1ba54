---
# One for each region, with the same user.
project_entries: "{{ (lookup('file', project_dir ~ '/clouds.yaml') | from_yaml).clouds if (project_dir ~ '/clouds.yaml') is file else {} }}"
project_login: "{{ project_made.login | combine({'auth': {'password': project_password}}, recursive=true) }}"
