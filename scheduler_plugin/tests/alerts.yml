---
# For `promtool test rules`.
rule_files: [../../roles/prometheus/files/loadaware.rules]

tests:
  - name: A healthy cloud, which has no libvirt exporter
    interval: 1m
    input_series:
      - {series: 'loadaware_hosts{instance="c1"}', values: 3x60}
      - {series: 'loadaware_hosts_without_telemetry{instance="c1"}', values: 0x60}
      - {series: 'loadaware_heartbeat_timestamp_seconds{instance="c1"}', values: 0+60x60}
      - {series: 'up{instance="c1"}', values: 1x60}
      - {series: 'loadaware_vm_telemetry_up{instance="c1"}', values: 0x60}
      - {series: 'loadaware_faults_total{instance="c1"}', values: 4x60}
      - {series: 'loadaware_rebalancer_heartbeat_timestamp_seconds{instance="c1"}', values: 0+60x60}
      - {series: 'loadaware_rebalancer_turns_total{instance="c1",outcome="planned"}', values: 0+1x60}
      - {series: 'loadaware_rebalancer_turns_total{instance="c1",outcome="stopped"}', values: 0x30 1x30}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 55m
        exp_samples: []

  - name: One host goes silent, then all, and then they are back
    interval: 1m
    input_series:
      - {series: 'loadaware_hosts{instance="c1"}', values: 3x20}
      - {series: 'loadaware_hosts{instance="c2"}', values: 3x20}
      - {series: 'loadaware_hosts_without_telemetry{instance="c1"}', values: 1x5 3x5 0x8}
      - {series: 'loadaware_hosts_without_telemetry{instance="c2"}', values: 1x5 1x1 0x12}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="LoadAwareHostsWithoutTelemetry"}', value: 1}
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="LoadAwareNoTelemetry"}', value: 1}
      - expr: *firing
        eval_time: 15m
        exp_samples: []

  - name: The plugin stops
    interval: 1m
    input_series:
      - {series: 'loadaware_heartbeat_timestamp_seconds{instance="c1"}', values: 0x20}
      - {series: 'up{instance="c1"}', values: 1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="LoadAwarePluginStopped"}', value: 1}

  - name: The plugin is taken away
    interval: 1m
    input_series:
      - {series: 'loadaware_heartbeat_timestamp_seconds{instance="c1"}', values: 0+60x5 stale}
      - {series: 'up{instance="c1"}', values: 1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: []

  - name: Its controller is no longer scraped
    interval: 1m
    input_series:
      - {series: 'loadaware_heartbeat_timestamp_seconds{instance="c1"}', values: 0+60x5 stale}
      - {series: 'up{instance="c1"}', values: 1x5 0x15}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="LoadAwareUnwatched"}', value: 1}

  - name: The plugin fails once
    interval: 1m
    input_series:
      - {series: 'loadaware_faults_total{instance="c1"}', values: 0x5 1x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="LoadAwareFaults"}', value: 1}
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: Decisions are slow
    interval: 1m
    input_series:
      - {series: 'loadaware_decision_duration_seconds_bucket{le="0.5"}', values: 0+1x30}
      - {series: 'loadaware_decision_duration_seconds_bucket{le="2.5"}', values: 0+2x30}
      - {series: 'loadaware_decision_duration_seconds_bucket{le="+Inf"}', values: 0+2x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="LoadAwareSlow"}', value: 1}

  - name: The libvirt exporters are lost
    interval: 1m
    input_series:
      - {series: 'loadaware_vm_telemetry_up{instance="c1"}', values: 1x5 0x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="LoadAwareNoVmTelemetry"}', value: 1}

  - name: A move fails
    interval: 1m
    input_series:
      - {series: 'loadaware_moves_total{result="failed"}', values: 0x5 1x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="LoadAwareMoveFailed"}', value: 1}
      - expr: *firing
        eval_time: 80m
        exp_samples: []

  - name: The rebalancer's service ends
    interval: 1m
    input_series:
      - {series: 'loadaware_rebalancer_heartbeat_timestamp_seconds{instance="c1"}', values: 0x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="LoadAwareRebalancerStopped"}', value: 1}

  - name: Each of its turns is stopped
    interval: 1m
    input_series:
      - {series: 'loadaware_rebalancer_heartbeat_timestamp_seconds{instance="c1"}', values: 0+60x60}
      - {series: 'loadaware_rebalancer_turns_total{instance="c1",outcome="planned"}', values: 5x60}
      - {series: 'loadaware_rebalancer_turns_total{instance="c1",outcome="held"}', values: 0x60}
      - {series: 'loadaware_rebalancer_turns_total{instance="c1",outcome="stopped"}', values: 0+1x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="LoadAwareRebalancerStopped"}', value: 1}
