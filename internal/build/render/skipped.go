package render

import "github.com/platformbundle/operator/internal/model/manifest"

// These keep a result within maxReplyBytes.
const (
	maxSkippedHooks = 256
	maxIDLength     = 512
)

// skipHook notes a hook that never runs, such as a test.
func (p *product) skipHook(document manifest.Document) {
	id := manifest.IDOf(document.Fields)
	if len(p.SkippedHooks) < maxSkippedHooks && len(id.Group+id.Kind+id.Namespace+id.Name) <= maxIDLength {
		p.SkippedHooks = append(p.SkippedHooks, id)
	}
}
