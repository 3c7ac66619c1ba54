---
- name: Make the folders
  ansible.builtin.file:
    path: "{{ item.path }}"
    state: directory
    mode: "{{ item.mode }}"
  loop:
    - {path: "{{ guest_image_link | dirname }}", mode: "0700"}
    - {path: "{{ guest_image_cache_dir }}", mode: "0755"}
  when: item.path is not directory
  diff: false

- name: Build the kit's image
  ansible.builtin.include_role:
    name: weighbridge.lab.lab_images
  vars:
    lab_images_dir: "{{ guest_image_cache_dir }}"
    lab_images_lab_name: "{{ guest_image_lab_name }}"
    lab_images_wanted: ["{{ 'container-guest' if guest_image_for_containers | bool else 'guest' if guest_image_for_lab | bool else 'cloud-guest' }}"]
    lab_images_link: "{{ guest_image_link }}"
  when: not guest_image_stock and not ansible_check_mode

- name: Use the stock image
  when: guest_image_stock != '' and not ansible_check_mode
  block:
    - name: Prepare it
      ansible.builtin.include_tasks: stock.yml
      when: (guest_image_folder ~ '/guest.qcow2') is not file

    - name: Link to it
      ansible.builtin.file:
        src: "{{ guest_image_folder }}/guest.qcow2"
        dest: "{{ guest_image_link }}"
        state: link
        force: true
