---
lab_cloud_interface: data
