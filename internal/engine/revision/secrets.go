package revision

import (
	"slices"
)

// maxReplaced bounds the secrets that are remembered of revisions which never succeeded.
const maxReplaced = 256

// RememberSecrets adds to the values that live objects may have been given.
func (r *Revisions) RememberSecrets(secrets []string) {
	added := without(secrets, r.Secrets)
	if len(added) == 0 {
		return
	}
	excess := max(len(r.Secrets)-maxReplaced, 0)
	r.Secrets = slices.Concat(r.stillRendered(r.Secrets[:excess]), r.Secrets[excess:], added)
}

// stillRendered returns those of some secrets that are in a stored release.
func (r *Revisions) stillRendered(secrets []string) []string {
	return union(r.Current.Holding(secrets), union(r.Previous.Holding(secrets), r.Pending.Holding(secrets)))
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool { return slices.Contains(some, item) })
}
