---
hypervisor_interface: data
