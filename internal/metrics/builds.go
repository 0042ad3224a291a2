package metrics

import "github.com/prometheus/client_golang/prometheus"

var (
	buildsRunning = prometheus.NewDesc(prefix+"builds_running", "Bundles that are being fetched and rendered.", nil, nil)
	buildsTotal   = prometheus.NewDesc(prefix+"builds_total", "Builds that have ended, with any result.", nil, nil)
)

// Builds reports the builds of all bundles, which run outside the work queue.
type Builds func() (running, ended int)

// Describe implements prometheus.Collector.
func (Builds) Describe(out chan<- *prometheus.Desc) {
	out <- buildsRunning
	out <- buildsTotal
}

// Collect implements prometheus.Collector.
func (count Builds) Collect(out chan<- prometheus.Metric) {
	running, ended := count()
	out <- gauge(buildsRunning, float64(running))
	out <- counter(buildsTotal, ended)
}
