package service

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/idmint/idmint/fleet"
)

// metricsHandler names the namespace in the label "fleet", since Kubernetes adds its own "namespace".
func metricsHandler(namespace string, health func() fleet.Health) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	prometheus.WrapRegistererWith(prometheus.Labels{"fleet": namespace}, registry).MustRegister(collector(health))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// collector is also the recipe in docs/serve.md.
func collector(health func() fleet.Health) prometheus.CollectorFunc {
	return func(metrics chan<- prometheus.Metric) {
		send := func(kind prometheus.ValueType, name, help string, value float64) {
			metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), kind, value)
		}
		h, gauge, counter := health(), prometheus.GaugeValue, prometheus.CounterValue
		send(gauge, "idmint_lease_remaining_seconds", "Time left if the store goes down.", h.Remaining.Seconds())
		send(counter, "idmint_ids_total", "Ids made.", float64(h.IDs))
		send(counter, "idmint_failed_calls_total", "Calls for ids that failed.", float64(h.FailedCalls))
		send(counter, "idmint_waits_total", "Calls for ids that had to wait.", float64(h.Waits))
		send(counter, "idmint_renewals_total", "Renewals that succeeded.", float64(h.Renewals))
		send(counter, "idmint_renewal_failures_total", "Renewals that failed.", float64(h.Failures))
		send(counter, "idmint_conflicts_total", "Leases that were lost early.", float64(h.Conflicts))
	}
}
