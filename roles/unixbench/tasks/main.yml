---
# Guests have no Python, which leaves raw and script. The latter also copies a file and hands it to a program.
- name: Look for an earlier build
  ansible.builtin.raw: cat {{ unixbench_dir | quote }}/built || true
  register: unixbench_built
  changed_when: false
  check_mode: false

- name: Install UnixBench
  when: unixbench_sha256 not in unixbench_built.stdout
  block:
    - name: Copy and unpack the archive
      ansible.builtin.script:
        cmd: "{{ (unixbench_cache_dir ~ '/' ~ unixbench_sha256 ~ '.tar') | quote }}"
        executable: >-
          sh -ec 'mkdir -p "$0"; tar -xf "$1" -C "$0" --no-same-owner --strip-components=1' {{ unixbench_dir | quote }}

    - name: Compile it
      ansible.builtin.raw: cd {{ unixbench_dir | quote }} && make -C UnixBench && echo {{ unixbench_sha256 | quote }} >built
      changed_when: true
