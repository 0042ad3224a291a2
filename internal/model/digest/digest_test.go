package digest_test

import (
	"testing"

	"github.com/platformbundle/operator/internal/model/digest"
)

// Digests are stored, so these values may never change. Each is what sha256sum gives for the parts, with the length of
// each put before it as eight big-endian bytes.
func TestOfIsPinned(t *testing.T) {
	for want, parts := range map[string][]string{
		"sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855": nil,
		"sha256:af5570f5a1810b7af78caf4bc70a660f0df51e42baf91d4de5b2328de0e83dfc": {""},
		"sha256:601d5476e2ccfe2c87a2bba7a322659734a05749d5b5aa781f513e4912db0d5f": {"ab", "c"},
		"sha256:3fafa1cf2f19a7c1129beb20cf0983f73a489a221fc0dd2f16d1be292d089205": {"a", "bc"},
	} {
		if got := digest.Of(parts...); got != want {
			t.Errorf("%q: got %s, want %s", parts, got, want)
		}
	}
}

func TestShortIsPinned(t *testing.T) {
	if got, want := digest.Short([]byte("abc")), "ba7816bf8f01cfea414140de5dae2223"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
