package envtest_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// reportReadyAs waits for a custom resource, and gives it the Ready condition as its controller would.
func (o object) reportReadyAs(status string) {
	GinkgoHelper()
	Eventually(o).Should(exist())
	o.patchSubresource("status", fmt.Sprintf(`status: {conditions: [{type: Ready, status: %q, reason: Checked,
		message: checked, observedGeneration: %d, lastTransitionTime: "2030-01-02T03:04:05Z"}]}`,
		status, o.live().GetGeneration()))
}
