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
		h, counter := health(), prometheus.CounterValue
		send(prometheus.GaugeValue, "idmint_lease_remaining_seconds", "How long ids can go on without the store.", h.Remaining.Seconds())
		send(counter, "idmint_renewals_total", "Renewals that succeeded.", float64(h.Renewals))
		send(counter, "idmint_renewal_failures_total", "Renewals that failed.", float64(h.Failures))
		send(counter, "idmint_conflicts_total", "Leases that were lost early.", float64(h.Conflicts))
	}
}
