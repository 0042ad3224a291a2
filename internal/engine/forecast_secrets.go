package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// readSecrecy reads the Secrets of the new spec, whose error it returns, and those of the live one.
func (s *seer) readSecrecy(ctx context.Context) error {
	s.tainted, s.readers = map[string]bool{}, map[string]bool{}
	accounted := map[string]bool{}
	var errs []error
	for _, bundle := range slices.Compact([]*v1alpha1.PlatformBundle{s.query.Bundle, cmp.Or(s.query.Live, s.query.Bundle)}) {
		found, err := s.Pipeline.Secrecy(ctx, s.cluster, build.Request{Spec: &bundle.Spec, Current: s.stored, Pending: s.record.Pending})
		s.forecast.Secrets, errs = union(s.forecast.Secrets, found.Values), append(errs, err)
		for name, reads := range found.Readers {
			s.readers[name], accounted[name] = s.readers[name] || reads, accounted[name] || found.Accounted[name]
		}
	}
	for name, reads := range s.readers {
		s.tainted[name] = reads && !accounted[name]
	}
	if f, ok := errors.AsType[*fault.Fault](errs[0]); ok && f.Reason == v1alpha1.ReasonReferenceMissing {
		return nil // An earlier phase makes it.
	}
	return errs[0]
}

// taints reports whether an object was written from Secrets that may have changed since.
func (s *seer) taints(step *order.Step, entry *store.Entry) bool {
	stored := s.storedSteps[step.ID]
	if stored == nil {
		return s.readers[step.Component]
	}
	return s.tainted[stored.Component] || s.readers[stored.Component] && entry.Hash != stored.Hash
}
