package certs

import (
	"context"
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/certs/issuer"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// serverPace is how often a server is looked at that an APIService has waited so long for.
func serverPace(waited time.Duration) time.Duration {
	return min(max(waited/4, 2*time.Second), 30*time.Second)
}

func skipsVerification(object manifest.Fields) bool {
	return manifest.Get[bool](object, "spec", "insecureSkipTLSVerify")
}

// awaitServer holds the first CA back from an APIService that skips verification, while its server presents another
// certificate. It has no root to keep, so the CA would break it. A server that cannot be seen holds nothing up.
func (j *injector) awaitServer(ctx context.Context, c caller) *issuer.Hold {
	if !slices.Contains(j.unverified, c.id) {
		return nil
	}
	for _, site := range j.match(c) {
		s, roots := j.lookout.ofCaller(c.id, j.now), site.certificate.Roots(site.issuer.Authority)
		s.collect(j.now)
		due := s.Ended.Add(serverPace(s.Ended.Sub(s.since)))
		if s.running == nil && !j.now.Before(due) {
			j.lookout.start(s, j.bundle, func() string {
				return j.lookout.prober.stranger(context.WithoutCancel(ctx), site.Site, roots)
			})
		}
		if s.Ended.IsZero() || s.Doubt != "" {
			if s.running == nil {
				j.report.WakeAt(due)
			}
			return &issuer.Hold{Detail: "gets its CA once " + site.Host + " presents certificate " +
				site.certificate.Name + ": restart that server if it does not reload"}
		}
	}
	return nil
}
