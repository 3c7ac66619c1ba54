---
- name: Configure MariaDB and RabbitMQ
  ansible.builtin.template:
    src: "{{ item.1 | basename }}.j2"
    dest: "{{ item.1 }}"
    group: "{{ item.0.group }}"
    mode: "0640"
  loop: "{{ lab_cloud_stores | subelements('files') }}"
  loop_control:
    label: "{{ item.1 }}"
  diff: false

- name: Start MariaDB and RabbitMQ
  weighbridge.lab.fresh_units:
    names: ["{{ item.unit }}"]
    files: "{{ item.files }}"
    wait: false
  loop: "{{ lab_cloud_stores }}"
