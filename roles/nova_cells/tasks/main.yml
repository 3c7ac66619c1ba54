---
- name: Wait for the schemas
  ansible.builtin.wait_for:
    path: /var/lib/nova/schema-done
    timeout: 600
    msg: Nova's schema was not built. `journalctl -u nova-schema -u mariadb` on {{ item }} says why.
  delegate_to: "{{ item }}"
  loop: "{{ [inventory_hostname] + nova_cells_controllers.values() | list }}"

# In a file, the passwords stay out of the process list.
- name: Write where each cell's database and queue are
  ansible.builtin.template:
    src: cell.conf.j2
    dest: /etc/nova/cell.{{ item }}.conf
    owner: nova
    mode: "0600"
  loop: "{{ nova_cells_controllers | list }}"
  diff: false

- name: Map the cells
  ansible.builtin.command:
    cmd: "{{ nova_cells_manage }} --config-file /etc/nova/cell.{{ item }}.conf cell_v2 create_cell --name {{ item }}"
    creates: /etc/nova/cell.{{ item }}.mapped
  loop: "{{ nova_cells_controllers | list }}"
  register: nova_cells_mapped
  failed_when: nova_cells_mapped.rc != 0 and 'already exists' not in nova_cells_mapped.stdout

- name: Note that they are mapped
  ansible.builtin.copy:
    content: ""
    dest: /etc/nova/cell.{{ item }}.mapped
    mode: "0644"
  loop: "{{ nova_cells_controllers | list }}"

- name: Restart the services that read the list of cells once
  fresh_units:
    names: [nova-api, nova-conductor, nova-scheduler]
    files: "{{ nova_cells_controllers | map('regex_replace', '.+', '/etc/nova/cell.\\g<0>.mapped') }}"
