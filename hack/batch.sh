#!/bin/sh
# Runs a command, and all that it starts, with fewer wake-ups. Tests run dozens of Go programs on few cores, and each
# has a thread that wakes every 20 microseconds while it is busy. Here timers may be 2 ms late, and a thread that wakes
# waits for its turn. Where the kernel allows neither, the command runs as it is.
{
  echo 2000000 >/proc/$$/timerslack_ns
  chrt --batch --pid 0 $$
} 2>/dev/null
exec "$@"
