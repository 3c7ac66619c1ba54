---
- name: Install the plugin's alert rules
  ansible.builtin.copy:
    src: loadaware.rules
    dest: /etc/prometheus/loadaware.rules
    mode: "0644"

- name: Let the plugin write its metrics
  ansible.builtin.file:
    path: /var/lib/prometheus/node-exporter
    state: directory
    mode: "1777"

- name: Have node-exporter serve those alone
  ansible.builtin.copy:
    content: >
      ARGS="--collector.disable-defaults --web.disable-exporter-metrics --collector.textfile
      --collector.textfile.directory=/var/lib/prometheus/node-exporter"
    dest: /etc/default/prometheus-node-exporter
    mode: "0644"

- name: Configure Prometheus
  ansible.builtin.template:
    src: prometheus.yml.j2
    dest: /etc/prometheus/prometheus.yml
    mode: "0644"
    validate: promtool check config %s

- name: Start Prometheus
  weighbridge.lab.fresh_units:
    names: [prometheus, prometheus-node-exporter]
    files: [/etc/prometheus/prometheus.yml, /etc/prometheus/loadaware.rules, /etc/default/prometheus-node-exporter]
