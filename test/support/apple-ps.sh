#!/bin/sh
# Answers on Linux as Apple's ps does: words joined with spaces, control characters in octal, -E for
# the variables, and a program named as it was started.
for pid; do :; done
joined() { cat "$@" 2>/dev/null | sed -z 's/\n/\\012/g; s/\t/\\011/g' | tr '\0' ' '; }
case "$*" in
  '-o args= -ww -p '*) joined "/proc/$pid/cmdline" ;;
  '-E -o args= -ww -p '*) joined "/proc/$pid/cmdline" "/proc/$pid/environ" ;;
  '-o comm= -ww -p '*) head -zn1 "/proc/$pid/cmdline" | tr -d '\0' ;;
  '-A -o pid=,ppid=,comm=') /bin/ps -A -o pid=,ppid=,args= | awk '{ print $1, $2, $3 }' ;;
  '-o ppid=,state=,lstart= -ww -p '*) exec /bin/ps "$@" ;;
  *) echo "ps: not imitated: $*" >&2 && exit 1 ;;
esac
