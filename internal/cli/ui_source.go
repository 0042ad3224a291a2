package cli

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/ui"
	"github.com/platformbundle/operator/internal/report"
)

// uiSource reads the cluster for the web view, as status, plan and diff do for the terminal.
type uiSource struct {
	*preview
	client *bundleClient
}

// options starts the watches, which end with ctx.
func (s uiSource) options(ctx context.Context) (ui.Options, error) {
	name, connection, err := s.connection()
	if err != nil {
		return ui.Options{}, err
	}
	cluster := ui.NewCluster()
	go s.client.feed(ctx, cluster.SetBundles)
	go s.client.fleets.feed(ctx, cluster.SetFleets)
	go s.client.members.feed(ctx, cluster.SetMembers)
	return ui.Options{Cluster: cluster, Name: name, Connection: connection, Plan: s.waitingPlan, Diff: s.diff}, nil
}

func (c objectClient[T, L]) feed(ctx context.Context, set func(map[string]T, error)) {
	sightings := c.observe(ctx, "")
	for {
		select {
		case <-ctx.Done():
			return
		case seen := <-sightings:
			if apierrors.IsForbidden(seen.err) {
				seen.err = ui.Forbidden("You may not list " + c.noun + "s. Ask for list and watch on " +
					c.resource + "." + v1alpha1.GroupVersion.Group + ".")
			} else if errors.Is(seen.err, c.unserved) {
				seen.err = ui.Absent(seen.err.Error())
			}
			set(seen.objects, seen.err)
		}
	}
}

// checkState fails unless the bundle's state can be read. Without it, a plan is not the one that waits.
func (s uiSource) checkState(ctx context.Context, bundle *v1alpha1.PlatformBundle) error {
	switch state, err := s.findState(ctx, s.client.config, bundle.Name, bundle); {
	case state.forbidden:
		return ui.Forbidden(state.lack + ". Diffs are made from it.")
	case state.lack != "":
		return errors.New(state.lack)
	default:
		return explainRequest(err)
	}
}

func (s uiSource) waitingPlan(ctx context.Context, bundle *v1alpha1.PlatformBundle) (*report.Report, error) {
	if err := s.checkState(ctx, bundle); err != nil {
		return nil, err
	}
	previews, err := s.previewAll(ctx, []string{bundle.Name})
	if apierrors.IsForbidden(err) {
		return nil, ui.Forbidden(err.Error())
	} else if err != nil {
		return nil, err
	}
	return report.NewReport(bundle.Name, previews[0].Preview, true), nil
}

func (s uiSource) diff(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, from, to int64,
) (*report.RevisionDiff, error) {
	if err := s.checkState(ctx, bundle); err != nil {
		return nil, err
	}
	reader := revisionReader{preview: *s.preview}
	revisions, err := reader.read(ctx, s.client, bundle, revisionNumber(from), revisionNumber(to))
	if err != nil {
		return nil, err
	}
	return report.DiffRevisions(bundle.Name, revisions[0], revisions[1], report.DiffOptions{}), nil
}
