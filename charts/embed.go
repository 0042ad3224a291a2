// Package charts holds the operator's own chart, with which a hub installs the operator in its members.
package charts

import "embed"

// OperatorDir is the folder of Files that holds the chart.
const OperatorDir = "platformbundle-operator"

// Files holds the chart.
//
//go:embed all:platformbundle-operator
var Files embed.FS
