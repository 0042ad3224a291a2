// Package random records the random values that a chart's templates generate, and renders with given ones in their
// place.
package random

import "time"

// Kind says how a value came about, and so whether an older one can take its place.
type Kind string

// The kinds.
const (
	// Text is a random string, or what a function has made of nothing but one. A hash of any text that holds one
	// counts too.
	Text Kind = "Text"
	// Joined is several random strings in one.
	Joined Kind = "Joined"
	// Mixed depends on more than chance, so nothing can take its place.
	Mixed Kind = "Mixed"
	// Salted is a password hash or a ciphertext. An older one is taken only if it is of the same input.
	Salted Kind = "Salted"
	// PrivateKey is a key in PEM form that comes with no certificate.
	PrivateKey Kind = "PrivateKey"
	// Certificate and CertificateKey come as a pair, and are taken only as one.
	Certificate    Kind = "Certificate"
	CertificateKey Kind = "CertificateKey"
)

// Call names a result by its function and by how many calls of that came before. It is the same in every render of the
// same chart and values.
type Call struct {
	Function string
	Number   int
	// Part tells the results of one call apart.
	Part int `json:",omitempty"`
}

// Value is one result that depends on chance.
type Value struct {
	Call Call
	Kind Kind
	// Text is empty for a Mixed value.
	Text string `json:",omitempty"`
	// Symbols are the characters other than letters and digits that such a value can have.
	Symbols string `json:",omitempty"`
	// From holds the indexes of the values that it was made from. They come before it.
	From []int `json:",omitempty"`
	// Twin is set for a value that was generated only because a checksum includes a template again. It is the index of
	// the value that the same template has put in the output.
	Twin *int `json:",omitempty"`
}

// Log is all that makes one render differ from the next.
type Log struct {
	Values []Value `json:",omitempty"`
	// UsedClock means that the chart asked for the time.
	UsedClock bool `json:",omitempty"`
}

// Given is the text that a call is to return.
type Given struct {
	Call Call
	Text string
	// Unchecked has a Salted text taken whatever the call's input is.
	Unchecked bool `json:",omitempty"`
}

// Replay is what a render gets in place of chance. The zero value leaves all to chance.
type Replay struct {
	Given []Given `json:",omitempty"`
	// Now is the time that the chart sees, if it is set.
	Now time.Time `json:",omitzero"`
}

// Lineage returns the indexes of a value and of all that it was made from, each after those that it was made from.
func Lineage(values []Value, index int) []int {
	var lineage []int
	seen := map[int]bool{}
	var visit func(int)
	visit = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		for _, parent := range values[i].From {
			visit(parent)
		}
		lineage = append(lineage, i)
	}
	visit(index)
	return lineage
}
