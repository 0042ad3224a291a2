package fault

import "github.com/platformbundle/operator/internal/redact"

// Redact blanks out secrets in text that others wrote.
func Redact(text string, secrets []string) string { return redact.Of(secrets...).Text(text) }
