---
- name: Teardown
  hosts: localhost
  tasks:
    - name: Check the lab's name, from which the paths to remove are made
      ansible.builtin.import_role:
        name: lab_inventory
        tasks_from: name
      vars:
        lab_inventory_name: "{{ testbed_name }}"

    - name: Remove the lab's containers, cgroups, disks, namespaces and state
      lab_remove:
        fabric: "{{ lab.fabric }}"
        cgroup: "{{ lab.cgroup }}"
        state_dir: "{{ lab.state_dir }}"
        run_dir: "{{ lab.run_dir }}"
        images_dir: "{{ lab.cache_dir }}/images"
