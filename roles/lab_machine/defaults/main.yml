---
lab_machine_memory_gib: 6
lab_machine_disk_gib: 8
