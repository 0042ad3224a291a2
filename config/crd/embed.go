// Package crd holds the generated CRDs, for the programs that check a bundle or a fleet without a cluster.
package crd

import _ "embed" // For the directive below.

// PlatformBundle is the CRD of bundles, as YAML.
//
//go:embed bases/platformbundle.io_platformbundles.yaml
var PlatformBundle []byte

// PlatformFleet is the CRD of fleets, as YAML.
//
//go:embed bases/platformbundle.io_platformfleets.yaml
var PlatformFleet []byte
