package keep

import (
	"slices"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/build/render/random"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// frozenObjects returns the hooks that the install has made, and that this render will not replace.
func (j *job) frozenObjects() map[manifest.ID]bool {
	frozen := map[manifest.ID]bool{}
	for _, document := range j.Documents {
		hook := render.HookOf(document.Fields)
		if hook == nil || !j.upgrades {
			continue
		}
		runsAt := func(action string) bool {
			return slices.Contains(hook.Events, "pre-"+action) || slices.Contains(hook.Events, "post-"+action)
		}
		if runsAt("install") && !runsAt("upgrade") {
			frozen[j.Identify(document)] = true
		}
	}
	return frozen
}

// frozenCertificates returns the certificates and keys that must stay, however old they are: those in frozen objects,
// their issuers, and what else these have signed and cannot sign again as their key is in no object.
func frozenCertificates(c choice, old map[int]string) map[int]bool {
	var pairs []int // A key comes right after its certificate.
	staying := map[int]bool{}
	for index, value := range c.values {
		if value.Kind == random.Certificate && old[index]+old[index+1] != "" {
			pairs = append(pairs, index)
			staying[index] = c.frozen[index] || c.frozen[index+1]
		}
	}
	signs := func(issuer, subject int) bool {
		ca, leaf := parseCertificate(c.values[issuer].Text), parseCertificate(c.values[subject].Text)
		return ca != nil && leaf != nil && leaf.CheckSignatureFrom(ca) == nil
	}
	for _, index := range slices.Backward(pairs) {
		isSigned := func(subject int) bool { return staying[subject] && signs(index, subject) }
		staying[index] = staying[index] || slices.ContainsFunc(pairs, isSigned)
	}
	for index, value := range c.values {
		isKeyless := func(issuer int) bool { return staying[issuer] && old[issuer+1] == "" && signs(issuer, index) }
		if value.Kind == random.Certificate && (staying[index] || slices.ContainsFunc(pairs, isKeyless)) {
			staying[index], staying[index+1] = true, true
		}
	}
	return staying
}
