// Package metrics describes the operator and its bundles to Prometheus.
//
// No label takes its value from a managed object, so the number of series follows the bundles' specs alone.
package metrics

import (
	"runtime"

	"github.com/prometheus/client_golang/prometheus"
)

const prefix = "platformbundle_"

// BuildInfo returns the series that names the running version.
func BuildInfo(version string) prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: prefix + "build_info", Help: "The running version. Always 1.",
		ConstLabels: prometheus.Labels{"version": version, "go_version": runtime.Version()},
	}, func() float64 { return 1 })
}

// Builds reports the builds of all bundles, which run outside the work queue.
func Builds(count func() (running, ended int)) prometheus.Collector {
	now := prometheus.NewDesc(prefix+"builds_running", "Bundles that are being fetched and rendered.", nil, nil)
	total := prometheus.NewDesc(prefix+"builds_total", "Builds that have ended, with any result.", nil, nil)
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		running, ended := count()
		out <- gauge(now, float64(running))
		out <- counter(total, ended)
	})
}

// perBundle describes a metric whose first label is the bundle's name.
func perBundle(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(prefix+name, help, append([]string{"bundle"}, labels...), nil)
}

func gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func counter(desc *prometheus.Desc, value int, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(value), labels...)
}
