#!/bin/sh
# Runs the program of the same name in ./assets, beside the link by which this script was called. Tests run several
# control planes on few cores, where garbage collection and idle threads would take a third of the time.
export GOGC=400 GOMEMLIMIT=1500MiB GOMAXPROCS=1 GODEBUG=gcshrinkstackoff=1
exec "${0%/*}/assets/${0##*/}" "$@"
