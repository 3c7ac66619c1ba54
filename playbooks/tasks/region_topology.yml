---
- name: Make what is declared
  ansible.builtin.import_role:
    name: topology
  vars:
    topology_subnet: "{{ '' if (guest_access | default({})).network is defined else testbed_guest_subnet }}"
    topology_gateway: "{{ testbed_guest_gateway | default('') }}"
    topology_pool: "{{ testbed_guest_pool | default({}) }}"
    topology_image_name: "{{ 'weighbridge' if cloud_kind == 'quick' else own_name }}"
    topology_image_file: "{{ lab.state_dir }}/guest.qcow2"
    topology_public_key_file: "{{ lab.state_dir }}/guest_key.pub"

- name: Ask the cloud for its computes
  cloud_facts:
    security_group: "{{ own_name }}"
    expected: "{{ region.computes if cloud_kind == 'kolla' else [] }}"
  register: found
  when: cloud_kind != 'quick'

- name: Ask the hosts for their versions
  ansible.builtin.command:
    argv: [/opt/openstack/bin/python, "-"]
    stdin: "{{ lookup('file', 'versions.py') }}"
  delegate_to: "{{ compute_names | first | default('localhost') }}"
  vars:
    ansible_python_interpreter: /usr/bin/python3
  register: versions
  changed_when: false
  check_mode: false
  when: cloud_kind == 'quick'

- name: Keep the login for Prometheus
  ansible.builtin.copy:
    content: "{{ all_loadaware_options | dict2items | selectattr('key', 'in', ['prometheus_username', 'prometheus_password']) | items2dict | to_json }}"
    dest: "{{ lab.state_dir }}/prometheus.json"
    mode: "0600"
  diff: false

- name: Describe the cloud for campaigns
  ansible.builtin.template:
    src: "{{ 'cloud' if cloud_kind == 'quick' else 'shared_cloud' }}.json.j2"
    dest: "{{ lab.state_dir }}/cloud{{ region_suffix }}.json"
    mode: "0600"
