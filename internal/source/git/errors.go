package git

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

var (
	errProtocol = transientf("the server's answer does not follow the git protocol; check the server and any proxy")
	errDamaged  = invalidf("the server sends damaged or incomplete git objects; run git fsck on the repository")
)

func invalidf(format string, args ...any) *fault.Fault {
	return fault.Invalidf(v1alpha1.ReasonSourceInvalid, format, args...)
}

func blockedf(format string, args ...any) *fault.Fault {
	return fault.Blockedf(v1alpha1.ReasonSourceUnavailable, format, args...)
}

func transientf(format string, args ...any) *fault.Fault {
	return fault.Transientf(v1alpha1.ReasonSourceUnavailable, format, args...)
}

// refusal is what a server said in place of an answer.
type refusal string

func (r refusal) Error() string {
	return "the server refused the request: " + quote(strings.Join(strings.Fields(string(r)), " "))
}

// quote makes text that a server chose fit for a message.
func quote(text string) string { return strconv.Quote(fault.Clip(text, 200)) }

func size(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%d bytes", bytes)
}

// classify returns the fault for an error of an exchange, which ran under ctx.
func classify(ctx context.Context, err error) *fault.Fault {
	if known, ok := errors.AsType[*fault.Fault](err); ok {
		return known
	}
	if said, ok := errors.AsType[refusal](err); ok {
		return blockedf("%v; check the URL, and that the credentials may read the repository", said)
	}
	if ctx.Err() != nil {
		err = context.DeadlineExceeded
	}
	return transientf("%s", fault.DescribeNetworkError(err))
}
