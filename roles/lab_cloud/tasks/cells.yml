---
- name: Wait for the schemas
  ansible.builtin.wait_for:
    path: /var/lib/nova/schema-done
    timeout: 600
    msg: Nova's schema was not built. `journalctl -u nova-schema -u mariadb` on {{ item }} says why.
  delegate_to: "{{ item }}"
  loop: "{{ lab_cloud_region.cells.values() | map(attribute='controllers.0') }}"

# In a file, the passwords stay out of the process list.
- name: Write where each cell's database and queue are
  ansible.builtin.template:
    src: cell.conf.j2
    dest: /etc/nova/cell.{{ item }}.conf
    owner: nova
    mode: "0600"
  loop: "{{ lab_cloud_further_cells }}"
  diff: false

- name: Map the cells
  ansible.builtin.command:
    cmd: "{{ lab_cloud_manage }} --config-file /etc/nova/cell.{{ item }}.conf cell_v2 create_cell --name {{ item }}"
    creates: /etc/nova/cell.{{ item }}.mapped
  loop: "{{ lab_cloud_further_cells }}"
  register: lab_cloud_mapped
  failed_when: lab_cloud_mapped.rc != 0 and 'already exists' not in lab_cloud_mapped.stdout

- name: Note that they are mapped
  ansible.builtin.copy:
    content: ""
    dest: /etc/nova/cell.{{ item }}.mapped
    mode: "0644"
  loop: "{{ lab_cloud_further_cells }}"

- name: Restart the services that read the list of cells once
  weighbridge.lab.fresh_units:
    names: [nova-api, nova-conductor, nova-scheduler]
    files: "{{ lab_cloud_further_cells | map('regex_replace', '.+', '/etc/nova/cell.\\g<0>.mapped') }}"
