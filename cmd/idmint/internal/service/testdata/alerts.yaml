# For "promtool test rules". One instance is healthy, one has a brief outage, and one loses its store at 10m.
rule_files: [rules.yaml]
evaluation_interval: 30s
tests:
- interval: 1m
  input_series:
  - {series: 'idmint_lease_remaining_seconds{instance="healthy"}', values: 7x30}
  - {series: 'idmint_renewal_failures_total{instance="healthy"}', values: 0x30}
  - {series: 'idmint_conflicts_total{instance="healthy"}', values: 0x30}
  - {series: 'idmint_renewal_failures_total{instance="brief"}', values: 0x14 9x15}
  - {series: 'idmint_lease_remaining_seconds{instance="lost"}', values: 7x9 0x20}
  - {series: 'idmint_renewal_failures_total{instance="lost"}', values: 0x9 20+20x20}
  - {series: 'idmint_conflicts_total{instance="lost"}', values: 0x9 1x20}
  alert_rule_test:
  - {eval_time: 9m, alertname: IdmintNoLease}
  - {eval_time: 11m, alertname: IdmintNoLease, exp_alerts: [{exp_labels: {instance: lost}}]}
  - {eval_time: 16m, alertname: IdmintRenewalsFailing}
  - {eval_time: 26m, alertname: IdmintRenewalsFailing, exp_alerts: [{exp_labels: {instance: lost}}]}
  - {eval_time: 9m, alertname: IdmintConflict}
  - {eval_time: 11m, alertname: IdmintConflict, exp_alerts: [{exp_labels: {instance: lost}}]}
