---
scheduler_wheel_dir: /var/lib/nova-loadaware
# Holds the checksum of the wheel that is installed; the scheduler restarts when it changes.
scheduler_installed_file: "{{ scheduler_wheel_dir }}/installed"
