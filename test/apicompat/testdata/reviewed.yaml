"v1alpha1.spec.phases[*].components[*].source.git.url: has the new pattern ^(https?://([^\\s/@:?#]+@)?[^\\s/@?#]+(/\\S*)?|ssh://([^\\s/@:]+@)?[^\\s/@?#]+/\\S*|[^\\s/@:]+@[^\\s/@:]+:\\S+)$": the old pattern with an optional user's name
"v1alpha1.spec.phases[*].components[*].source.verify: has the new rule has(self.secretRef) != has(self.identities)": secretRef was required, and identities is new
"v1alpha1.spec.phases[*].components[*].source.verify: has the new rule !has(self.identities) || self.provider == 'cosign'": identities is new
"v1alpha1.spec.phases[*].components[*].source.verify: has the new rule !has(self.trustedRootRef) || has(self.identities)": trustedRootRef is new
"v1alpha1.spec.phases[*].components[*].source: has the new rule !has(self.identity) || has(self.helm) || has(self.oci)": identity is new
