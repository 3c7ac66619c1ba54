---
- name: Look at the host
  ansible.builtin.shell: |  # noqa: risky-shell-pipe (a missing folder counts as empty)
    echo "owner=$(cat {{ kolla_hosts_mark }} 2>/dev/null)"
    echo "containers=$(find /etc/kolla -mindepth 2 -maxdepth 2 -name config.json 2>/dev/null | wc -l)"
    echo "guests=$([ -d /etc/kolla/nova-libvirt ] && pgrep -c '^qemu-(system|kvm)')"
    echo "name=$(uname -n)"
    echo "virt=$([ -c /dev/kvm ] && echo kvm || echo qemu)"
  register: kolla_hosts_look
  changed_when: false
  check_mode: false

- name: Note what was found
  ansible.builtin.set_fact:
    kolla_hosts_found: "{{ dict(kolla_hosts_look.stdout_lines | map('split', '=', 1)) }}"
