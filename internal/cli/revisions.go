package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/lastapplied"
	"github.com/platformbundle/operator/internal/report"
	"github.com/platformbundle/operator/internal/store"
)

// revisionNumber is the value of a flag or an argument that names a revision. It is 0 if none is named.
type revisionNumber int64

func (n *revisionNumber) String() string { return strconv.FormatInt(int64(*n), 10) }

func (n *revisionNumber) Type() string { return "number" }

func (n *revisionNumber) Set(text string) error {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < 1 {
		return errors.New("give a number that `kubectl bundle history` lists")
	}
	*n = revisionNumber(number)
	return nil
}

// revisionReader is what the commands that read stored renders have in common.
type revisionReader struct {
	preview
	component   string
	showSecrets bool
}

func newRevisionReader(env *Env, command *cobra.Command) *revisionReader {
	r := &revisionReader{preview: preview{Env: env, output: addOutputFlag(command)}}
	r.addStateFlag(command)
	command.Flags().StringVar(&r.component, "component", "", "Show only this component")
	command.Flags().BoolVar(&r.showSecrets, "show-secrets", false,
		"Print the data of Secrets, and the values that come from Secrets")
	return r
}

// openState returns the store that holds a bundle's state.
func (p *preview) openState(
	ctx context.Context, client *bundleClient, bundle *v1alpha1.PlatformBundle,
) (*store.Store, error) {
	state, err := p.findState(ctx, client.config, bundle.Name, bundle)
	if state.lack != "" {
		return nil, fmt.Errorf("the stored renders of bundle %s cannot be read. %s", bundle.Name, state.lack)
	}
	return state.Store, err
}

// read returns revisions by number, where 0 is the newest.
func (r *revisionReader) read(
	ctx context.Context, client *bundleClient, bundle *v1alpha1.PlatformBundle, numbers ...revisionNumber,
) ([]report.Revision, error) {
	state, err := r.openState(ctx, client, bundle)
	if err != nil {
		return nil, err
	}
	archive, err := report.OpenArchive(ctx, state, bundle)
	if err != nil {
		return nil, err
	}
	revisions := make([]report.Revision, len(numbers))
	for i, number := range numbers {
		if revisions[i], err = archive.Revision(ctx, int64(number)); err != nil {
			return nil, err
		}
		if err := r.completeValues(ctx, client, state, bundle, &revisions[i]); err != nil {
			return nil, err
		}
	}
	return revisions, report.CheckComponent(r.component, revisions...)
}

// completeValues reads the cluster only for a render that needs recoverValues.
func (r *revisionReader) completeValues(
	ctx context.Context, client *bundleClient, state *store.Store, bundle *v1alpha1.PlatformBundle,
	revision *report.Revision,
) error {
	lacking := false
	for _, component := range revision.Release.Components() {
		lacking = lacking || component.Values.Plain == ""
	}
	if !lacking {
		return nil
	}
	c, err := kube.New(ctx, client.config, func(string) {})
	if err != nil {
		return err
	}
	if err := c.Sync(ctx); err != nil {
		return err
	}
	pipeline, closeIt, err := r.newPipeline()
	if err != nil {
		return err
	}
	defer closeIt()
	pipeline.Reserved = state.Reserved
	recoverValues(ctx, &pipeline, c, bundle, revision)
	return nil
}

// recoverValues gives a render that was stored without values those of the spec, where it was made from them.
func recoverValues(
	ctx context.Context, pipeline *build.Pipeline, c *kube.Cluster, bundle *v1alpha1.PlatformBundle, r *report.Revision,
) {
	for _, form := range slices.Compact([]*v1alpha1.PlatformBundle{bundle, lastapplied.WithNulls(bundle)}) {
		values, secrets := pipeline.RecoverValues(ctx, c, build.Request{Spec: &form.Spec, Current: r.Release})
		r.Release, r.Secrets = r.Release.WithValues(values), slices.Concat(r.Secrets, secrets)
	}
}
