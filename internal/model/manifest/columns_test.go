package manifest_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestACRDPromisesReadyByAPrinterColumn(t *testing.T) {
	for path, promises := range map[string]bool{
		`.status.conditions[?(@.type=="Ready")].status`:            true,
		`.status.conditions[?(@.type == "Ready")].status`:          true,
		`.status.conditions[?(@.type=='Ready')].status`:            true,
		`.status.conditions[?(@.type=='Ready')].reason`:            true,
		`.status.conditions[?(@.type=="Ready")].message`:           true,
		`.status.conditions[?(.type=="Ready")].status`:             true,
		`.status.conditions[?(@.type=='ChecksReady')].status`:      false,
		`.status.conditions[?(@.type!="Ready")].status`:            false,
		`.status.conditions[?(@.type!="NotReady")].status`:         false,
		`.status.listeners[0].conditions[?(@.type=="Ready")].type`: false,
		`.status.conditions[0].status`:                             false,
		`.status.numberReady`:                                      false,
		`.status.conditions[?(@.type=="Ready"`:                     false,
	} {
		columns := []any{manifest.Fields{"name": "Ready", "jsonPath": path}}
		definition := manifest.DefinitionOf(manifest.Fields{"spec": manifest.Fields{"versions": []any{
			manifest.Fields{"name": "v1"}, manifest.Fields{"name": "v2", "additionalPrinterColumns": columns},
		}}})
		want := map[bool][]string{true: {"v2"}}[promises]
		NewWithT(t).Expect(definition.ReportReady).To(Equal(want), path)
	}
}
