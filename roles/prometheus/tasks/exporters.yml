---
- name: Find the disk that holds the guests
  ansible.builtin.command: findmnt --noheadings --output SOURCE /var/lib/nova/instances
  register: prometheus_disk
  changed_when: false
  check_mode: false

# In a container node-exporter's other collectors report the whole machine.
- name: Limit node-exporter to this host's disk and interface
  ansible.builtin.copy:
    content: >
      ARGS="--collector.disable-defaults --web.disable-exporter-metrics --collector.uname
      --collector.netdev --collector.netdev.device-exclude= --collector.netdev.device-include=^{{ prometheus_interface }}$
      --collector.diskstats --collector.diskstats.device-exclude=
      --collector.diskstats.device-include=^{{ prometheus_disk.stdout | basename }}$"
    dest: /etc/default/prometheus-node-exporter
    mode: "0644"

# The exporter asks for write access, which only the read-only socket lets pass, by ignoring it.
- name: Label the guests' metrics with what Nova knows of them
  ansible.builtin.copy:
    content: |
      ARGS="--libvirt.export-nova-metadata --libvirt.uri=qemu+unix:///system?socket=/run/libvirt/libvirt-sock-ro"
    dest: /etc/default/prometheus-libvirt-exporter
    mode: "0644"
  when: not prometheus_container_guests

- name: Install the exporters of cgroups
  ansible.builtin.copy:
    src: "{{ item | basename }}"
    dest: "{{ item }}"
    mode: "0644"
  loop: "{{ prometheus_programs + prometheus_units }}"

- name: Start the exporters
  weighbridge.lab.fresh_units:
    names:
      - cgroup-exporter
      - prometheus-node-exporter
      - "{{ 'container-exporter' if prometheus_container_guests else 'prometheus-libvirt-exporter' }}"
    files: "{{ prometheus_programs + ['/etc/default/prometheus-node-exporter', '/etc/default/prometheus-libvirt-exporter'] }}"
