package keep

import (
	"encoding/base64"
	"encoding/pem"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/platformbundle/operator/internal/build/render/random"
)

// view is a way to read a field.
type view func(text string) string

// viewsOf lists the ways in which a field can hold a value: as it is, or in one or two layers of base64. A Secret's key
// can also be the bytes that a value stands for, as with randBytes, or a URL in which it is escaped.
func viewsOf(f field) []view {
	views := []view{
		func(text string) string { return text },
		decodeWords,
		func(text string) string { return decodeWords(decodeWords(text)) },
	}
	if f.key() != "" {
		views = append(views, encode, unescape)
	}
	return views
}

var escapes = regexp.MustCompile(`%[0-9A-F]{2}|\+`)

// unescape undoes urlquery wherever a text shows signs of it.
func unescape(text string) string {
	return escapes.ReplaceAllStringFunc(text, func(escape string) string {
		plain, _ := url.QueryUnescape(escape) // The expression matches only what is valid.
		return plain
	})
}

// decodeWords returns the texts that stand in a text as base64, a line each.
func decodeWords(text string) string {
	const shortest = 8
	var decoded []string
	for start, end := 0, 0; start < len(text); start = end + 1 {
		end = start
		for end < len(text) && (random.IsAlphanumeric(text[end]) || text[end] == '+' || text[end] == '/') {
			end++
		}
		word := text[start:end]
		if len(word) < shortest && start > 0 {
			continue
		}
		data, err := base64.RawStdEncoding.DecodeString(word)
		if err == nil && len(data) > 0 && utf8.Valid(data) && !strings.ContainsFunc(string(data), isUnprintable) {
			decoded = append(decoded, string(data))
		}
	}
	return strings.Join(decoded, "\n")
}

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) }

var (
	pemBlock  = regexp.MustCompile(`-----BEGIN ([A-Z ]+)-----([^-]+)-----END `)
	pemLayout = strings.NewReplacer(`\n`, "", "\n", "", " ", "")
)

// blocksLike returns the PEM blocks of a text that have the type of a sample, however they are indented or quoted, in
// the form in which they are generated.
func blocksLike(sample, text string) (blocks []string) {
	header, _, _ := strings.Cut(sample, "\n")
	if !strings.Contains(text, header) {
		return nil
	}
	for _, match := range pemBlock.FindAllStringSubmatch(text, -1) {
		data, err := base64.StdEncoding.DecodeString(pemLayout.Replace(match[2]))
		if err == nil && strings.HasPrefix(match[0], header) {
			blocks = append(blocks, string(pem.EncodeToMemory(&pem.Block{Type: match[1], Bytes: data})))
		}
	}
	return blocks
}
