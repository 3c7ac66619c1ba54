---
- name: Work out the settings of {{ lab_cloud_chosen }}
  ansible.builtin.set_fact:
    lab_cloud_service: "{{ lab_cloud_usual | combine(lab_cloud_services[lab_cloud_chosen]) }}"

- name: Make the account of {{ lab_cloud_service.name }}
  ansible.builtin.user:
    name: "{{ lab_cloud_service.user }}"
    system: true
    home: /var/lib/{{ lab_cloud_service.name }}
    create_home: false
    shell: /usr/sbin/nologin
  when: lab_cloud_service.user != 'root'

- name: Make the settings folder of {{ lab_cloud_service.name }}
  ansible.builtin.file:
    path: "{{ lab_cloud_etc }}"
    state: directory
    owner: "{{ lab_cloud_service.user }}"
    mode: "0700"

- name: Link the packaged files of {{ lab_cloud_service.name }}
  ansible.builtin.file:
    src: /opt/openstack{{ lab_cloud_etc }}/{{ item }}
    dest: "{{ lab_cloud_etc }}/{{ item }}"
    state: link
  loop: "{{ lab_cloud_service.shipped_files }}"

- name: Configure {{ lab_cloud_service.name }}
  ansible.builtin.template:
    src: service.conf.j2
    dest: "{{ lab_cloud_conf }}"
    owner: "{{ lab_cloud_service.user }}"
    mode: "0600"
  diff: false

- name: Write the WSGI module of {{ lab_cloud_service.name }}
  ansible.builtin.template:
    src: service_wsgi.py.j2
    dest: "{{ lab_cloud_etc }}/service_wsgi.py"
    mode: "0644"
  when: lab_cloud_service.api | length > 0

- name: Write the schema unit of {{ lab_cloud_service.name }}
  ansible.builtin.template:
    src: schema.service.j2
    dest: /etc/systemd/system/{{ lab_cloud_service.name }}-schema.service
    mode: "0644"
  when: lab_cloud_service.schema | length > 0

- name: Write the units of {{ lab_cloud_service.name }}
  ansible.builtin.template:
    src: daemon.service.j2
    dest: /etc/systemd/system/{{ item }}.service
    mode: "0644"
  loop: "{{ lab_cloud_units | list }}"

- name: Start {{ lab_cloud_service.name }}
  weighbridge.lab.fresh_units:
    names: "{{ lab_cloud_units | list }}"
    files: "{{ [lab_cloud_conf] + lab_cloud_service.watched_files }}"
    wait: false
