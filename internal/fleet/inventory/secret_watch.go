package inventory

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Secret is one version of a Secret's data. It is zero if there is no such Secret.
type Secret struct {
	Version string
	Data    map[string][]byte
}

// SecretWatch follows one Secret, in any namespace.
type SecretWatch struct {
	// Watcher is the one as whose identity it is read, and with which the watch ends at the latest.
	Watcher *Watcher
	Ref     v1alpha1.ObjectReference
	Stop    context.CancelFunc

	feed *feed[Secret]
}

// WatchSecret returns at once. The Watcher calls back for each change.
func (w *Watcher) WatchSecret(ref v1alpha1.ObjectReference) *SecretWatch {
	ctx, stop := context.WithCancel(w.lifetime)
	secrets := w.objects.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(ref.Namespace)
	read := func(object metav1.Object) Secret {
		return Secret{object.GetResourceVersion(), manifest.DataOf(object.(*unstructured.Unstructured).Object)}
	}
	named := follow(ctx, w, secrets, "metadata.name="+ref.Name, read)
	return &SecretWatch{Watcher: w, Ref: ref, Stop: stop, feed: named}
}

// Get makes no request. Its error is ErrNotSynced, or the last one of the watch.
func (s *SecretWatch) Get() (Secret, error) {
	s.Watcher.mu.Lock()
	defer s.Watcher.mu.Unlock()
	return s.feed.items[s.Ref.Name], s.feed.state()
}
