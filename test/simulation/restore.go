package simulation

import (
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// restoredAnnotation marks a state Secret that is from a backup, until the operator writes it.
const restoredAnnotation = "example.com/restored"

type (
	// backUp copies the state Secrets.
	backUp struct{ withCA bool }
	// restore puts that copy back, once the status shows a later revision.
	restore struct{ whileDown bool }
)

func (s backUp) String() string { return fmt.Sprintf("back up the state (with the CA: %t)", s.withCA) }
func (s restore) String() string {
	return fmt.Sprintf("restore the state (operator down: %t)", s.whileDown)
}

func (s backUp) take(r *run) error {
	return r.eventually(func() error {
		var parts, head []*unstructured.Unstructured
		for _, u := range r.record.now() {
			switch content := stateContent(u); {
			case content == "ledger":
				head = append(head, u)
			case content == "release", content == "authorities" && s.withCA:
				parts = append(parts, u)
			}
		}
		if head == nil {
			return errors.New("waited in vain for the state")
		}
		r.backup = slices.Concat(parts, head)
		return nil
	})
}

func (s restore) take(r *run) error {
	old := newestRevision(stateIn(r.backup[len(r.backup)-1]).History)
	later := func(b *v1alpha1.PlatformBundle) bool { return newestRevision(b.Status.History) > old }
	if err := r.awaitBundle("a later revision", later); err != nil {
		return err
	}
	r.mayForget()
	putBack := func() (err error) {
		for _, secret := range r.backup {
			err = errors.Join(err, r.eventually(func() error { return r.putBack(secret) }))
		}
		return err
	}
	if s.whileDown {
		return r.crash(0, putBack)
	}
	return putBack()
}

func (r *run) putBack(secret *unstructured.Unstructured) error {
	u := secret.DeepCopy()
	u.SetUID("")
	u.SetManagedFields(nil)
	u.SetAnnotations(map[string]string{restoredAnnotation: "true"})
	_, err := r.resource(u).Update(r.ctx, u, metav1.UpdateOptions{FieldManager: user})
	if apierrors.IsNotFound(err) {
		_, err = r.resource(u).Create(r.ctx, u, metav1.CreateOptions{FieldManager: user})
	}
	return err
}
