package fleet_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A fleet's notifications", func() {
	type message struct{ Event, Cluster, Stage, Message, Command string }

	It("are one for a stage, however many of its members fail", func() {
		var mu sync.Mutex
		var messages []message
		receiver := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
			var event struct{ Data message }
			if json.NewDecoder(request.Body).Decode(&event) != nil {
				response.WriteHeader(http.StatusBadRequest)
			}
			mu.Lock()
			defer mu.Unlock()
			messages = append(messages, event.Data)
		}))
		DeferCleanup(receiver.Close)
		received := func() []message {
			mu.Lock()
			defer mu.Unlock()
			return slices.Clone(messages)
		}
		listWithCanary()
		p := createPlatform(`stages: [{name: all, maxConcurrent: 100%}]`).await("Succeeded")
		warnings := func() ([]string, error) {
			_, err := p.summary()
			return p.Status.Warnings, err
		}

		forgetRequests()
		p.change(`notify: [{type: Webhook, secretRef: {namespace: %s, name: hook}}]`, namespace)
		Eventually(warnings).Should(ConsistOf(ContainSubstring("its Secret does not exist")))
		hubCluster.create(`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: hook}, stringData: {url: %q}}`,
			namespace, receiver.URL)
		Eventually(warnings).Should(BeEmpty())
		Expect(p.Status.History).To(HaveLen(1))
		Expect(writesInMembers()).To(BeEmpty())

		p.shipBroken()
		Eventually(p.records).Should(HaveEach(HaveField("Status.State", BeEquivalentTo("Failed"))))
		p.await("StageFailed").change(`onFailure: Rollback`)
		Expect(p.await("RolledBack").Status.History[1].Message).To(ContainSubstring("version"))
		p.ship("two")
		Eventually(received).Should(HaveExactElements(
			And(HaveField("Event", "Failed"), HaveField("Stage", "all"), HaveField("Message", ContainSubstring("version")),
				HaveField("Command", "kubectl bundle status fleet/"+namespace)),
			HaveField("Event", "RolledBack"),
			And(HaveField("Event", "Recovered"), HaveField("Cluster", string(hubCluster.id())))))
	})
})
