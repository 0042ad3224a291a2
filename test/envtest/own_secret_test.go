package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
)

var _ = Describe("A chart that looks up its own Secret", func() {
	It("leaves the bundle silent after an install and after an upgrade", func() {
		app := fromTemplate("app", `{{- $live := lookup "v1" "Secret" .Release.Namespace "login" }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ dig "data" "password" (randAlphaNum 24 | b64enc) $live }}
  database: {{ printf "database-%s" .Values.mode | b64enc }}
`)
		b := install(inMode("a", app))
		b.expectIdleReconcile()
		b.upgrade(inMode("b", app))
		b.expectIdleReconcile()
	})
})
