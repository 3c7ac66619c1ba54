---
- name: Make the folder for archives
  ansible.builtin.file:
    path: "{{ unixbench_cache_dir }}"
    state: directory
    mode: "0755"

- name: Fetch the archive and check it
  ansible.builtin.get_url:
    url: "{{ unixbench_source if '://' in unixbench_source else 'file://' ~ unixbench_source | urlencode }}"
    dest: "{{ unixbench_cache_dir }}/{{ unixbench_sha256 }}.tar"
    checksum: sha256:{{ unixbench_sha256 }}
    mode: "0644"
