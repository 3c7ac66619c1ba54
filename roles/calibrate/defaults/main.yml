---
calibrate_interface: data
calibrate_folder: /var/lib/nova/instances
calibrate_seconds: 4
calibrate_client_prefix: []
