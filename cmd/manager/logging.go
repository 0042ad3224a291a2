package main

import (
	"context"
	"slices"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
)

// setUpLogging gives the libraries the operator's logger, and returns it.
func setUpLogging(options *zap.Options) logr.Logger {
	logger := zap.New(zap.UseFlagOptions(options))
	log.SetLogger(logger)
	klog.SetLogger(logger)

	handlers := utilruntime.ErrorHandlers
	utilruntime.ErrorHandlers = []utilruntime.ErrorHandler{func(
		ctx context.Context, err error, msg string, details ...any,
	) {
		if kindHasGone(err, details) {
			logger.V(1).Info("A watched kind is not served", details...)
			return
		}
		for _, handle := range handlers {
			handle(ctx, err, msg, details...)
		}
	}}
	return logger
}

// kindHasGone recognises the complaint of a watch of bundles' objects, as only those are unstructured, whose CRD or
// version has been removed. Such a watch runs on until the next pass of each bundle that follows it, and a bundle that
// still needs the kind says so in its status. A reflector takes no error handler of its own.
func kindHasGone(err error, details []any) bool {
	return apierrors.IsNotFound(err) && slices.Contains(details, "*unstructured.Unstructured")
}
