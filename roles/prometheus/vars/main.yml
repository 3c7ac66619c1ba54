---
prometheus_programs: [/usr/local/lib/cgroup_exporter.py, /usr/local/lib/container_exporter.py]
prometheus_units: [/etc/systemd/system/cgroup-exporter.service, /etc/systemd/system/container-exporter.service]
