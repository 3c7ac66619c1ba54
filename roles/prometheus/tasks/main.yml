---
- name: Configure Prometheus
  ansible.builtin.template:
    src: prometheus.yml.j2
    dest: /etc/prometheus/prometheus.yml
    mode: "0644"
    validate: promtool check config %s

- name: Start Prometheus
  weighbridge.lab.fresh_units:
    names: [prometheus]
    files: [/etc/prometheus/prometheus.yml]
