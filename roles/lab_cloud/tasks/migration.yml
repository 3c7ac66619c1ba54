---
# Without a login, which is why libvirt listens only on the lab's isolated management network.
- name: Let libvirt take guests from the other computes
  ansible.builtin.lineinfile:
    path: /etc/libvirt/libvirtd.conf
    line: auth_tcp = "none"

- name: Make the folders for libvirt's units
  ansible.builtin.file:
    path: /etc/systemd/system/{{ item }}.d
    state: directory
    mode: "0755"
  loop: [libvirtd-tcp.socket, libvirtd.service]

- name: Have libvirt listen on the management address
  ansible.builtin.copy:
    content: "{{ item.value }}"
    dest: /etc/systemd/system/{{ item.key }}.d/migration.conf
    mode: "0644"
  loop: "{{ lab_cloud_drop_ins | dict2items }}"
  loop_control:
    label: "{{ item.key }}"
  vars:
    lab_cloud_drop_ins:
      libvirtd-tcp.socket: |
        [Socket]
        ListenStream=
        ListenStream={{ lab_cloud_address }}:16509
      libvirtd.service: |
        [Unit]
        Wants=libvirtd-tcp.socket
        After=libvirtd-tcp.socket
