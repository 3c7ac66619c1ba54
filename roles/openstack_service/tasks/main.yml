---
- name: Make the account of {{ openstack_service_name }}
  ansible.builtin.user:
    name: "{{ openstack_service_user }}"
    system: true
    home: /var/lib/{{ openstack_service_name }}
    create_home: false
    shell: /usr/sbin/nologin
  when: openstack_service_user != 'root'

- name: Make the settings folder of {{ openstack_service_name }}
  ansible.builtin.file:
    path: "{{ openstack_service_etc }}"
    state: directory
    owner: "{{ openstack_service_user }}"
    mode: "0700"

- name: Link the packaged files of {{ openstack_service_name }}
  ansible.builtin.file:
    src: /opt/openstack{{ openstack_service_etc }}/{{ item }}
    dest: "{{ openstack_service_etc }}/{{ item }}"
    state: link
  loop: "{{ openstack_service_shipped_files }}"

- name: Configure {{ openstack_service_name }}
  ansible.builtin.template:
    src: service.conf.j2
    dest: "{{ openstack_service_conf }}"
    owner: "{{ openstack_service_user }}"
    mode: "0600"
  diff: false

- name: Write the WSGI module of {{ openstack_service_name }}
  ansible.builtin.template:
    src: service_wsgi.py.j2
    dest: "{{ openstack_service_etc }}/service_wsgi.py"
    mode: "0644"
  when: openstack_service_api is defined

- name: Write the schema unit of {{ openstack_service_name }}
  ansible.builtin.template:
    src: schema.service.j2
    dest: /etc/systemd/system/{{ openstack_service_name }}-schema.service
    mode: "0644"
  when: openstack_service_schema | length > 0

- name: Write the units of {{ openstack_service_name }}
  ansible.builtin.template:
    src: daemon.service.j2
    dest: /etc/systemd/system/{{ item }}.service
    mode: "0644"
  loop: "{{ openstack_service_units | list }}"

- name: Start {{ openstack_service_name }}
  fresh_units:
    names: "{{ openstack_service_units | list }}"
    files: "{{ [openstack_service_conf] + openstack_service_watched_files }}"
    wait: false
