---
# The wheel is the same byte for byte until the source changes.
- name: Build the plugin's wheel
  ansible.builtin.command:
    argv: ["{{ ansible_playbook_python }}", -m, hatchling, build, --target, wheel, --directory, "{{ scheduler_work_dir }}/wheels"]
    chdir: "{{ role_path }}/../../scheduler_plugin"
  delegate_to: localhost
  register: scheduler_build
  changed_when: false
  check_mode: false

- name: Copy the plugin's wheel
  ansible.builtin.copy:
    src: "{{ scheduler_work_dir }}/wheels/{{ scheduler_build.stderr_lines | last | basename }}"
    dest: "{{ scheduler_wheel_dir }}/"
    mode: "0644"
  register: scheduler_wheel

- name: Read which wheel is installed
  ansible.builtin.command:
    argv: [cat, "{{ scheduler_installed_file }}"]
  register: scheduler_installed
  changed_when: false
  failed_when: false
  check_mode: false

- name: Replace the plugin
  when: scheduler_installed.stdout != scheduler_wheel.checksum
  block:
    - name: Install the plugin's wheel
      ansible.builtin.command:
        argv: ["{{ scheduler_python }}", -m, pip, install, --no-index, --no-deps, --force-reinstall, "{{ scheduler_wheel.dest }}"]
      changed_when: true

    - name: Note which wheel is installed
      ansible.builtin.copy:
        content: "{{ scheduler_wheel.checksum }}"
        dest: "{{ scheduler_installed_file }}"
        mode: "0644"
