---
lab_hosts_with_containers: "{{ lab_hosts_addresses | list }}"
lab_hosts_container_images: ""
lab_hosts_virt_type: qemu
lab_hosts_guest_root: ""
lab_hosts_generator: ""
lab_hosts_only_guests_cpu: false
lab_machine_memory_gib: 6  # noqa: var-naming[no-role-prefix]
lab_machine_disk_gib: 8  # noqa: var-naming[no-role-prefix]
lab_caps_memory_overhead_mb: 1536  # noqa: var-naming[no-role-prefix]
