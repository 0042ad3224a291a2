package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// show installs the bundle and then asks for a second pass.
func (s *stage) show(ctx context.Context, in input, file string) error {
	heading("kubectl bundle apply -f %s", file)
	if err := s.install(ctx, in); err != nil {
		return err
	}
	return s.secondPass(ctx, in.bundle)
}

func (s *stage) install(ctx context.Context, in input) error {
	var file bytes.Buffer
	for _, object := range in.others {
		if err := json.NewEncoder(&file).Encode(object); err != nil {
			return err
		}
	}
	if err := json.NewEncoder(&file).Encode(in.bundle); err != nil {
		return err
	}
	if err := s.plugin(ctx, &file, "apply", "-f", "-", "--timeout=0"); err != nil {
		return err
	}
	heading("kubectl bundle history %s", in.bundle.Name)
	return s.plugin(ctx, nil, "history", in.bundle.Name)
}

func (s *stage) secondPass(ctx context.Context, bundle *v1alpha1.PlatformBundle) error {
	first, err := s.takeTraffic(ctx)
	if err != nil {
		return err
	}
	heading("kubectl bundle reconcile %s", bundle.Name)
	if err := s.plugin(ctx, nil, "reconcile", bundle.Name, "--timeout=0"); err != nil {
		return err
	}
	second, err := s.takeTraffic(ctx)
	if err != nil {
		return err
	}
	heading("What the operator sent")
	printTraffic(os.Stdout, first, second)
	return nil
}
