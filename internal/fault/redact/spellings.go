package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
)

// shortestAltered is the length from which a secret is also looked for in another case, and inside base64. A shorter
// one would match by chance.
const shortestAltered = 8

// spellings lists the ways in which a template may write a secret, such that it can be read back.
func spellings(secret string) []string {
	text := strings.TrimSpace(secret)
	quoted := strconv.Quote(text)
	encoded, _ := json.Marshal(text) // A string always encodes.
	query := url.QueryEscape(text)
	forms := []string{
		text, quoted[1 : len(quoted)-1], string(encoded[1 : len(encoded)-1]),
		strings.ReplaceAll(text, "'", "''"), html.EscapeString(text),
		query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(text), url.User(text).String(),
		base64.StdEncoding.EncodeToString([]byte(secret)), base64.StdEncoding.EncodeToString([]byte(text)),
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && number >= 1e6 {
		forms = append(forms, fmt.Sprint(float64(number))) // Helm reads every number as a float.
	}
	if len(text) >= shortestAltered {
		forms = append(append(forms, strings.ToUpper(text), strings.ToLower(text)), insideBase64(text)...)
	}
	return forms
}

// insideBase64 returns what stands for text in the base64 of something longer, such as user:password. That depends on
// where it starts among three bytes. The digits at either end, which it shares with its neighbours, are left out.
func insideBase64(text string) (forms []string) {
	const byteBits, digitBits = 8, 6
	for offset := range 3 {
		digits := base64.StdEncoding.EncodeToString([]byte(strings.Repeat(" ", offset) + text))
		forms = append(forms, digits[(offset*byteBits+digitBits-1)/digitBits:(offset+len(text))*byteBits/digitBits])
	}
	return forms
}
