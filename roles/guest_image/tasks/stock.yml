---
- name: Check that the stock image has a checksum
  ansible.builtin.assert:
    that: guest_image_stock_sha256 is match('[0-9a-fA-F]{64}\\Z')
    fail_msg: guest_image_stock needs guest_image_stock_sha256, of 64 hexadecimal digits.
    quiet: true

- name: Make the image's folder
  ansible.builtin.file:
    path: "{{ guest_image_folder }}"
    state: directory
    mode: "0755"

- name: Fetch the stock image
  ansible.builtin.get_url:
    url: "{{ guest_image_stock }}"
    checksum: sha256:{{ guest_image_stock_sha256 }}
    dest: "{{ guest_image_folder }}/stock"
    mode: "0644"

- name: Prepare the image, which takes root
  become: true
  block:
    - name: Install the system packages that are missing
      ansible.builtin.script: install-packages guestfs-tools qemu-utils
      register: guest_image_installed
      changed_when: guest_image_installed.stdout | trim | length > 0

    - name: Install the workloads in the image
      ansible.builtin.command:
        argv: ["{{ guest_image_recipe }}"]
        chdir: "{{ guest_image_folder }}"
        creates: guest.qcow2
