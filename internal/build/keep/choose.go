package keep

import (
	"slices"

	"github.com/platformbundle/operator/internal/build/render/random"
)

// choice says which values of a render are kept.
type choice struct {
	values []random.Value
	// inSecret holds the values that stand in a Secret's key, and bound also those that they were made from.
	inSecret, bound map[int]bool
	// readable holds the values whose old text some place can show, and kept those of them that do not follow another.
	readable, kept map[int]bool
	// frozen holds the certificates and keys that stand in a frozen place.
	frozen map[int]bool
	// all means that values outside Secrets are kept too, and certificates.
	all bool
}

func choose(values []random.Value, places []place, all bool) choice {
	c := choice{
		values: values, all: all, frozen: map[int]bool{},
		inSecret: map[int]bool{}, bound: map[int]bool{}, readable: map[int]bool{}, kept: map[int]bool{},
	}
	for _, p := range places {
		for _, index := range p.indexes() {
			if p.key() != "" {
				c.inSecret[index] = true
			}
			if p.frozen && isCertificate(values[index]) {
				c.frozen[index] = true
			}
		}
	}
	for index := range c.inSecret {
		for _, source := range random.Lineage(values, index) {
			c.bound[source] = true
		}
	}
	for _, p := range places {
		for _, index := range p.indexes() {
			c.readable[index] = c.readable[index] || c.reads(p, index)
		}
	}
	for index, value := range values {
		c.kept[index] = c.readable[index] && c.keeps(index, value)
	}
	return c
}

// reads reports whether a value's old text is to be looked for in a place. A Secret has the last word.
func (c choice) reads(p place, index int) bool {
	switch {
	case isCertificate(c.values[index]):
		return true
	case c.inSecret[index]:
		return p.key() != ""
	}
	return c.bound[index] || c.all && !p.restartsPods()
}

func (c choice) keeps(index int, value random.Value) bool {
	switch {
	case isCertificate(value):
		return c.all || len(c.frozen) > 0
	case value.Kind == random.Salted:
		return true
	case value.Kind == random.Joined && slices.ContainsFunc(value.From, func(i int) bool { return !c.readable[i] }):
		return true // One of its parts is too short to be found by itself.
	}
	return !c.follows(index)
}

// follows reports whether a value is made from one that is read, or that stands for one that is.
func (c choice) follows(index int) bool {
	return slices.ContainsFunc(random.Lineage(c.values, index), func(source int) bool {
		return source != index && (c.readable[source] || c.values[source].Twin != nil)
	})
}

// regenerated returns the values that go when new ones are asked for some keys: those in the keys, those that they
// were made from, and all that was made from these.
func regenerated(values []random.Value, places []place, asked func(field) bool) map[int]bool {
	going := map[int]bool{}
	for _, p := range places {
		if !asked(p.field) {
			continue
		}
		for _, index := range p.indexes() {
			for _, source := range random.Lineage(values, index) {
				going[source] = true
			}
		}
	}
	for index, value := range values {
		if slices.ContainsFunc(value.From, func(source int) bool { return going[source] }) {
			going[index] = true
		}
	}
	return going
}

func isCertificate(value random.Value) bool {
	return value.Kind == random.Certificate || value.Kind == random.CertificateKey
}
