package source

import (
	"context"
	"slices"
)

// Files returns all that a source delivers, whatever its path. A link that leads nowhere is left out.
func (r *Resolution) Files(ctx context.Context) ([]File, error) {
	delivered, err := r.load(ctx)
	if err != nil {
		return nil, nameDeadline(err)
	}
	listed, err := newFollower(delivered).list("", isNoLitter)
	if err == nil && delivered.isChart() {
		return slices.Clone(listed.files.below(listed.files.wrapper())), nil
	}
	return slices.Clone(listed.files), err
}
