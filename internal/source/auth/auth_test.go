package auth

import (
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// Logins are tested in test/cloud, where no request can leave the machine.

func TestOnlyACloudsRegistriesAreOfferedItsTokens(t *testing.T) {
	for host, owner := range map[string]v1alpha1.CloudIdentity{
		"123456789012.dkr.ecr.eu-west-1.amazonaws.com":             v1alpha1.IdentityAWS,
		"123456789012.dkr.ecr-fips.us-gov-west-1.amazonaws.com":    v1alpha1.IdentityAWS,
		"123456789012.dkr.ecr.cn-north-1.amazonaws.com.cn":         v1alpha1.IdentityAWS,
		"123456789012.dkr-ecr.eu-west-1.on.aws":                    v1alpha1.IdentityAWS,
		"123456789012.dkr.ecr.s3.amazonaws.com":                    "",
		"123456789012.dkr.ecr.s3-us-west-2.amazonaws.com":          "",
		"123456789012.dkr.ecr.eu-west-1.amazonaws.com.example.com": "",
		"x.123456789012.dkr.ecr.eu-west-1.amazonaws.com":           "",

		"europe-west1-docker.pkg.dev":   v1alpha1.IdentityGCP,
		"gcr.io":                        v1alpha1.IdentityGCP,
		"eu.gcr.io":                     v1alpha1.IdentityGCP,
		"notgcr.io":                     "",
		"us-docker.pkg.dev.example.com": "",

		"team.azurecr.io":             v1alpha1.IdentityAzure,
		"team-a1b2.azurecr.cn":        v1alpha1.IdentityAzure,
		"team.eastus.geo.azurecr.io":  v1alpha1.IdentityAzure,
		"teamazurecr.io":              "",
		"team.azurecr.io.example.com": "",
		"":                            "",
	} {
		for name := range clouds {
			if Serves(name, host) != (name == owner) {
				t.Errorf("%s at %q: want %v", name, host, name == owner)
			}
		}
	}
}

func TestIdentitiesShareAKeyOnlyIfTheyHaveTheSameAccess(t *testing.T) {
	as := func(namespace, uid, role, note string) *Identity {
		return &Identity{Cloud: v1alpha1.IdentityAWS, Account: &Account{
			Namespace: namespace, Name: "a", UID: uid,
			Annotations: map[string]string{awsRoleAnnotation: role, "note": note},
		}}
	}
	keys := map[string]bool{}
	for n, identity := range []*Identity{
		nil, {Cloud: v1alpha1.IdentityAWS}, {Cloud: v1alpha1.IdentityGCP},
		as("a", "1", "r", ""), as("b", "1", "r", ""), as("a", "2", "r", ""), as("a", "1", "s", ""),
	} {
		if keys[identity.Key()] {
			t.Errorf("identity %d has the key of an earlier one", n)
		}
		keys[identity.Key()] = true
	}
	if !keys[as("a", "1", "r", "edited").Key()] {
		t.Error("an unrelated annotation changes the key")
	}
}
