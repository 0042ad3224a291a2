package cli

import (
	"testing"

	"github.com/platformbundle/operator/internal/build/render"
)

func TestMain(m *testing.M) {
	render.ServeIfWorker()
	m.Run()
}
