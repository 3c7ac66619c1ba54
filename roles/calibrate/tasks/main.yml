---
- name: List the running guests
  ansible.builtin.command: virsh list --name
  register: calibrate_guests
  changed_when: false

- name: Refuse a host that is in use
  ansible.builtin.assert:
    that: calibrate_guests.stdout | trim | length == 0
    fail_msg: >-
      {{ inventory_hostname }} runs {{ calibrate_guests.stdout.split() | length }} VMs, which would spoil the
      measurement and suffer from it. Calibrate idle hosts only.
    quiet: true

- name: Measure the disk
  block:
    # Threads and not libaio, whose system calls a container may be denied.
    - name: Run fio on {{ inventory_hostname }}
      ansible.builtin.command: >-
        fio --output-format=json --filename={{ calibrate_folder | quote }}/calibrate.fio --size=128M
        --direct=1 --ioengine=psync --thread --group_reporting --stonewall
        --time_based --runtime={{ calibrate_seconds }} --ramp_time=1
        --name=iops_read --rw=randread --bs=4k --numjobs=32
        --name=iops_write --rw=randwrite --bs=4k --numjobs=32
        --name=bytes_read --rw=randread --bs=1M --numjobs=4
        --name=bytes_write --rw=randwrite --bs=1M --numjobs=4
      register: calibrate_disk
      changed_when: false
  always:
    - name: Remove fio's file
      ansible.builtin.file:
        path: "{{ calibrate_folder }}/calibrate.fio"
        state: absent
      changed_when: false

- name: Measure the network
  block:
    # The unit ends by itself and takes its address with it, also if this run is killed.
    - name: Start iperf3 on {{ inventory_hostname }}
      ansible.builtin.command:
        argv:
          - systemd-run
          - --unit=calibrate-iperf3
          - --collect
          - --property=RuntimeMaxSec={{ 2 * calibrate_seconds | int + 30 }}
          - --property=ExecStartPre=ip address replace {{ calibrate_address }} dev {{ calibrate_interface }}
          - --property=ExecStopPost=ip address delete {{ calibrate_address }} dev {{ calibrate_interface }}
          - iperf3
          - --server
      changed_when: false

    - name: Forget which host last held the address
      ansible.builtin.command:
        argv: "{{ calibrate_client_prefix + ['ip', 'neighbour', 'flush', 'to', calibrate_address.split('/')[0]] }}"
      delegate_to: localhost
      changed_when: false

    - name: Send both ways
      ansible.builtin.command:
        argv: >-
          {{ calibrate_client_prefix + ['iperf3', '--json', '--connect-timeout', '3000', '--omit', '1',
             '--time', calibrate_seconds | string, '--client', calibrate_address.split('/')[0]] + item }}
      loop: [[], [--reverse]]
      delegate_to: localhost
      register: calibrate_network
      until: calibrate_network is success and 'error' not in calibrate_network.stdout | from_json
      retries: 5
      delay: 1
      changed_when: false
  always:
    - name: Stop iperf3
      ansible.builtin.systemd_service:
        name: calibrate-iperf3
        state: stopped
      changed_when: false
      failed_when: false

- name: Make the folder for the figures
  ansible.builtin.file:
    path: "{{ calibrate_output_dir }}"
    state: directory
    mode: "0700"
  delegate_to: localhost

- name: Keep the figures
  ansible.builtin.copy:
    content: "{{ {'fio': calibrate_disk.stdout | from_json, 'iperf3': calibrate_network.results | map(attribute='stdout') | map('from_json')} | to_json }}"
    dest: "{{ calibrate_output_dir }}/{{ inventory_hostname }}.json"
    mode: "0600"
  delegate_to: localhost
