---
- name: Configure RabbitMQ
  ansible.builtin.copy:
    content: "{{ rabbitmq_files[item] }}"
    dest: "{{ item }}"
    group: rabbitmq
    mode: "0640"
  loop: "{{ rabbitmq_files | list }}"
  diff: false

- name: Start RabbitMQ
  fresh_units:
    names: [rabbitmq-server]
    files: "{{ rabbitmq_files | list }}"
    wait: false
