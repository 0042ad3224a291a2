package random

import (
	"reflect"
	"strings"

	"golang.org/x/crypto/bcrypt"
)

const bcryptSymbols = "$./"

var certificateMakers = []string{
	"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
}

// replaceCrypto replaces the functions that make keys, certificates, password hashes and ciphertexts.
func (r *recorder) replaceCrypto(table map[string]any) {
	for _, name := range certificateMakers {
		table[name] = r.certificate(name, reflect.ValueOf(table[name]))
	}
	table["genPrivateKey"] = r.privateKey(table["genPrivateKey"].(func(string) string))

	hash, htpasswd := table["bcrypt"].(func(string) string), table["htpasswd"].(func(string, string) string)
	keptHash := func(password string) string {
		fits := func(old string) bool { return isHashOf(old, password) }
		return r.salt("bcrypt", password, bcryptSymbols, fits, func() string { return hash(password) })
	}
	table["bcrypt"] = keptHash
	table["htpasswd"] = func(user, password string) string {
		if strings.Contains(user, ":") {
			return htpasswd(user, password) // Its answer to a bad name.
		}
		return user + ":" + keptHash(password)
	}

	type cipher = func(key, text string) (string, error)
	table["encryptAES"] = r.encryptAES(table["encryptAES"].(cipher), table["decryptAES"].(cipher))
}

// certificate wraps a function that returns Sprig's pair of a certificate and its key, whose type is not exported.
func (r *recorder) certificate(name string, original reflect.Value) any {
	signature := original.Type()
	return reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
		certCall := r.next(name)
		keyCall := Call{Function: name, Number: certCall.Number, Part: 1}
		cert, key := r.given[certCall].Text, r.given[keyCall].Text
		if cert == "" || key == "" {
			results := original.Call(args)
			if !results[1].IsNil() {
				return results
			}
			cert, key = results[0].FieldByName("Cert").String(), results[0].FieldByName("Key").String()
		}
		pair := reflect.New(signature.Out(0)).Elem()
		pair.FieldByName("Cert").SetString(r.add(Value{Call: certCall, Kind: Certificate, Text: cert}))
		pair.FieldByName("Key").SetString(r.add(Value{Call: keyCall, Kind: CertificateKey, Text: key}))
		return []reflect.Value{pair, reflect.Zero(signature.Out(1))}
	}).Interface()
}

func (r *recorder) privateKey(original func(string) string) func(string) string {
	return func(algorithm string) string {
		call := r.next("genPrivateKey")
		key := r.given[call].Text
		if key == "" {
			key = original(algorithm)
		}
		return r.add(Value{Call: call, Kind: PrivateKey, Text: key})
	}
}

func (r *recorder) encryptAES(encrypt, decrypt func(key, text string) (string, error)) any {
	return func(key, plain string) (text string, err error) {
		fits := func(old string) (same bool) {
			defer func() { _ = recover() }() // Sprig panics at a text that another key has encrypted.
			decrypted, err := decrypt(key, old)
			return err == nil && decrypted == plain
		}
		text = r.salt("encryptAES", key+"\n"+plain, base64Symbols, fits, func() (fresh string) {
			fresh, err = encrypt(key, plain)
			return fresh
		})
		return text, err
	}
}

// salt returns the given text if it fits the input. Calls that were given the same text for the same input get the
// same one in its place, so that a checksum stays that of what is in the output.
func (r *recorder) salt(function, input, symbols string, fits func(string) bool, fresh func() string) string {
	call := r.next(function)
	given, found := r.given[call]
	value := Value{Call: call, Kind: Salted, Text: given.Text, Symbols: symbols, From: r.within(input)}
	switch key := [2]string{given.Text, input}; {
	case !found:
		value.Text = fresh()
	case r.salted[key] != "":
		value.Text = r.salted[key]
	case !given.Unchecked && !fits(given.Text):
		value.Text = fresh()
		r.salted[key] = value.Text
	}
	return r.add(value)
}

// isHashOf does not try a hash whose cost would take long.
func isHashOf(hash, password string) bool {
	cost, err := bcrypt.Cost([]byte(hash))
	return err == nil && cost <= bcrypt.DefaultCost &&
		bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
}
